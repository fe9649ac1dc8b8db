import { faultOf, isEvent, type Step } from '../model/step.ts';
import type { Detector } from './detector.ts';
import type { Learner } from './learn/learner.ts';

/** A learner, or something that stands before one. */
export type Student = Pick<Learner, 'learn' | 'ended'>;

/** Gives a batch to the detector, and what that made of it to the learner. Live and replayed sessions both go through here. */
export function judge(steps: Iterable<Step>, detector: Detector, learner?: Student): void {
  for (const step of steps) {
    try {
      take(step, detector, learner);
    } catch (error) {
      take(faultOf(error), detector);
    }
  }
}

function take(step: Step, detector: Detector, learner?: Student): void {
  if (isEvent(step)) {
    for (const one of detector.judge(step)) learner?.learn(one);
  } else if (step.op === 'call-ended') {
    detector.ended(step.call);
    learner?.ended(step.call);
  } else if (step.op === 'call-started') detector.started(step.call);
  else if (step.op === 'surroundings') detector.update({ surroundings: step.surroundings });
  else if (step.op === 'listing' && step.listing.kind === 'tool') detector.define(step.listing.definitions);
  else if (step.op === 'closed-memory') detector.closedMemory(step.exe);
  else if (step.op === 'risk') {
    const { rule, severity, target, message } = step;
    const reason = { source: 'rule', rule, severity, message, detail: null } as const;
    detector.report(`${rule} ${target}`, reason, { time: Date.now(), target });
  } else if (step.op === 'blind-spot') {
    const { rule, message, detail = null } = step;
    detector.report(rule, { source: 'monitor', rule, severity: 'medium', message, detail }, { time: Date.now() });
  }
}
