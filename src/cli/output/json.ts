import type { Story } from '../../findings/story.ts';
import type { DecisionRecord } from '../../store/decisions.ts';
import type {
  CallRecord,
  EventRecord,
  FindingRecord,
  RecordKind,
  Records,
  SessionRecord,
} from '../../store/records.ts';

// Each field is named here, so that none becomes public, and permanent, by being added to a record.

export const RECORD_JSON: { readonly [K in RecordKind]: (record: Records[K]) => object } = {
  sessions: sessionJson,
  calls: callJson,
  events: eventJson,
  findings: findingJson,
};

function sessionJson(session: SessionRecord): object {
  const { id, server, command, cwd, mode, start, end, state, exitCode, manifest, baseline, protocolVersion } = session;
  const { calls, events, lostEvents, prunedEvents, findings, alerts, container } = session;
  return {
    ...{ id, server, command, cwd, mode, start, end, state, exitCode, manifest, baseline, protocolVersion },
    ...{ package: session.package, version: session.version },
    container: container ?? null,
    ...{ calls, events, lostEvents, prunedEvents, findings, alerts },
  };
}

function callJson(call: CallRecord): object {
  const {
    id,
    session,
    server,
    callId,
    method,
    tool,
    arguments: given,
    start,
    end,
    outcome,
    events,
    traceparent,
  } = call;
  return { id, session, server, callId, method, tool, arguments: given, start, end, outcome, events, traceparent };
}

/** One literal, since spreads would make it the greater part of the cost of `events --json`. */
function eventJson(event: EventRecord): object {
  const { id, session, server, time, pid, exe, role, op, syscall, requested, from, exists, file } = event;
  const { containerPath, target, host, protocol, argv, flags, blocked, evidence } = event;
  const { phase, tool, callId, call, candidates, candidateCalls, basis, count } = event;
  // biome-ignore format: a line for who, one for what, and one for why
  return {
    id, session, server, time, pid, exe, role, op, syscall,
    target: containerPath || target, hostPath: containerPath ? target : null, requested, from, exists,
    file: file && { kind: file.kind }, host, protocol, argv, flags, blocked, evidence,
    phase, tool, callId, call, candidates, candidateCalls, basis, count,
  };
}

function findingJson(finding: FindingRecord): object {
  const { id, session, server, time, severity, source, rule, tool, call, op, target, message } = finding;
  const { targets, blocked, count, events, revision, state, decision } = finding;
  const reasons = finding.reasons.map(({ source, rule, severity, message, detail }) => {
    return { source, rule, severity, message, detail };
  });
  return {
    ...{ id, session, server, time, severity, source, rule, tool, call, op, target, message },
    ...{ targets, reasons, blocked, count, events, revision, accepted: state === 'accepted', state, decision },
    ...{ package: finding.package, version: finding.version },
  };
}

export function decisionJson(decision: DecisionRecord): object {
  const { id, finding, server, action, user, time, reason, until, status, rule, severity, message, directory } =
    decision;
  const waivers = decision.waivers.map(({ rule, target }) => ({ rule, target }));
  return {
    id,
    finding,
    server,
    action,
    user,
    time,
    reason,
    until,
    status,
    rule,
    severity,
    message,
    directory,
    waivers,
  };
}

export function storyJson(story: Story): object {
  const { finding, session, call, candidates, asked, ancestry, chainStart, events, certainty, advice } = story;
  return {
    finding: findingJson(finding),
    session: sessionJson(session),
    call: call && callJson(call),
    candidateCalls: candidates.length > 0 ? candidates.map(callJson) : null,
    asked: asked && { parameter: asked.parameter, value: asked.value, indirect: asked.indirect },
    ancestry: ancestry.map(({ pid, exe, argv, role, born }) => ({ pid, exe, argv, role, start: born })),
    events: events.map(eventJson),
    chainStart: chainStart && eventJson(chainStart),
    decision: story.decision && decisionJson(story.decision),
    certainty,
    advice,
  };
}
