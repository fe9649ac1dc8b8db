import type { Call } from '../../model/call.ts';
import { directoryOf, extensionOf, isShared, nameOf } from '../../model/paths.ts';
import { type FileFact, isSensitive, type PeerFact } from '../facts/fact.ts';
import { isMaker } from '../facts/made.ts';
import { IN_PACKAGE } from '../facts/tables/programs.ts';
import { parseDestination } from '../match/destination.ts';
import { isHost } from '../match/destination-set.ts';
import { OPTIONS_PARAMETER, optionsOf, sourceOf } from '../rules/options.ts';
import type { Case } from '../rules/rule.ts';
import { programNames } from '../warrant/recorded.ts';
import { argumentEntry, EVERYTHING_UNDER, literal, OWN_PROGRAMS, PROJECT, spell } from '../warrant/template.ts';
import type { Notebook } from './notebook.ts';
import { anchorsOf, entryOf, rangesOf, spellingInPlace, spellingsOf } from './paths.ts';

/** One case, to be noted as the doing of one call or of none. */
export interface Lesson extends Pick<Case, 'warrant' | 'context'> {
  readonly call: Call | null;
  readonly notebook: Notebook;
  /** To cover no more than it must: arguments explain nothing, and nothing is widened. */
  readonly narrowly: boolean;
  readonly accepted: boolean;
}

export function learnFile(fact: FileFact, { warrant, context, call, notebook, narrowly, accepted }: Lesson): void {
  const { event, path, act, futile, made, place } = fact;
  const action = act === 'delete' ? act : act === 'create' || act === 'replace' ? 'write' : 'read';
  const sensitive = isSensitive(fact);
  const naming = 'naming' in warrant && !narrowly && !sensitive ? warrant.naming : undefined;
  if (naming?.relation === 'above') return;
  if (naming) {
    const { parameter, isPath } = naming.value;
    notebook.entry(action, argumentEntry(parameter), call);
    for (const range of rangesOf(naming, fact, context)) notebook.list('ranges', parameter, range);
    if (isPath || naming.relation !== 'under') return;
  }
  // What one call makes it may use and remove again.
  if (!sensitive && made && act !== 'create' && isMaker(made, event)) return;
  // A file that was looked for is worth knowing, since another user may have it. A search path is not.
  if (futile && (action !== 'read' || (!sensitive && place.zone !== 'settings' && place.zone !== 'documents'))) return;
  // A database brings its journal.
  if (!sensitive && !narrowly && /\.\w+-(journal|wal|shm)$/.test(path)) return;
  if (event.op === 'mkdir' && isShared(path, context.surroundings)) return;
  const access = {
    call: call?.seq ?? null,
    exact: sensitive || narrowly,
    listed: act === 'list',
    made: event.op === 'mkdir',
    missing: futile,
  };
  const tree = notebook.tree(action);
  const anchors = anchorsOf(path, fact, context);
  const kind = `${access.call} ${directoryOf(path)} ${anchors.map(({ variable, path }) => `${variable} ${path.length}`)}`;
  if (!access.exact && tree.covered === kind) return;
  const spellings =
    sensitive && accepted ? [spellingInPlace(fact, context)] : spellingsOf(path, fact, sensitive, context, anchors);
  if (spellings.map((steps) => tree.add(steps, access)).every(Boolean)) tree.covered = kind;
}

/** A tool that rewrites what its search finds may find that kind of file anywhere in the workspace. */
export function learnRewrite(fact: FileFact, lesson: Lesson): void {
  const { place, path } = fact;
  const { context, notebook, call } = lesson;
  const kind = extensionOf(path);
  learnFile(fact, lesson);
  if (kind === '' || lesson.warrant.kind === 'named') return;
  const roots = place.origin === 'call' ? [spell(PROJECT)] : spellingsOf(place.root, null, true, context).map(entryOf);
  for (const root of roots) notebook.entry('write', `${root}${EVERYTHING_UNDER}/*${literal(kind)}`, call);
}

export function programEntriesOf(fact: FileFact, context: Case['context']): string[] {
  const [name] = programNames(fact, context.facts.actors);
  if (name) return [name];
  if (fact.place.zone === 'code' && IN_PACKAGE.test(fact.path)) return [OWN_PROGRAMS];
  return spellingsOf(fact.path, fact, false, context).map(entryOf);
}

export function learnProgram(fact: FileFact, { warrant, context, call, notebook, narrowly }: Lesson): void {
  if (fact.futile && !narrowly) return;
  for (const entry of programEntriesOf(fact, context)) notebook.entry('exec', entry, call);
  const command = warrant.kind === 'named' ? warrant.command : undefined;
  if (command && !narrowly) notebook.entry('exec', argumentEntry(command.value.parameter), call);
  if (command) return;
  const program = programNames(fact, context.facts.actors)[0] ?? nameOf(fact.path);
  for (const option of optionsOf(fact.event.argv ?? [])) {
    notebook.list('options', program, option.name);
    const source = call && !narrowly ? sourceOf(context.arguments.of(call), option.word) : undefined;
    const supplies = source?.text.trimStart().startsWith('-') && !OPTIONS_PARAMETER.test(source.parameter);
    if (source && supplies) notebook.list('options', program, argumentEntry(source.parameter));
  }
}

export function learnPeer(fact: PeerFact, { warrant, context, call, notebook, narrowly }: Lesson): void {
  const { act, peer, guarded, anyPort } = fact;
  const note = (entry: string): void => notebook.entry(act, entry, call, guarded !== null);
  const { socket } = peer;
  if (socket !== null) {
    const abstract = literal(socket)
      .replace(/[\da-f]*\d[\da-f]{3,}/gi, '*')
      .replace(/\*.*\*/s, '*');
    const paths = guarded
      ? [literal(socket)]
      : socket.startsWith('@')
        ? [abstract]
        : spellingsOf(socket, null, false, context).map(entryOf);
    for (const path of paths) if (path !== '@') note(`unix:${path}`);
    return;
  }
  const host = hostOf(fact);
  if (host === null) return;
  const port = anyPort ? 0 : peer.endpoint?.port;
  const named = warrant.kind === 'named' && !narrowly && !guarded ? warrant.peer : undefined;
  if (named) {
    note(named.portOnly ? `${host}:${argumentEntry(named.parameter)}` : argumentEntry(named.parameter));
    if (port !== undefined) notebook.list('ranges', named.parameter, `${host}:${port}`);
    return;
  }
  const settings = (guarded ? [] : (context.surroundings.settings ?? [])).flatMap((one) => ('path' in one ? [] : one));
  const fitting = settings.filter(
    (one) => one.host !== null && isHost(one.host, peer) && (port === undefined || (one.port ?? port) === port),
  );
  // A look-up does not say which of a host's services it is for.
  const whole = fitting.every((one) => one.port === fitting[0]?.port) ? fitting[0] : undefined;
  const portAlone = settings.find((one) => one.host === null && one.port === port);
  if (whole) note(spell(whole.name));
  // This machine is the default host, which the next user may leave unsaid.
  if (portAlone && (!whole || host === 'localhost' || act === 'listen')) note(`${host}:${spell(portAlone.name)}`);
  // Port 0 is no port: it lets the name be looked up, and no more.
  if (!whole && !portAlone) note(`${host}:${port ?? 0}`);
}

/** The host as an entry spells it: by its name where it has one. */
function hostOf({ peer, guarded, event: { op, target } }: PeerFact): string | null {
  const name = guarded?.byAddress ? null : peer.name;
  if (name !== null && typeof parseDestination(name) !== 'string' && !/[*:/]/.test(name)) return name;
  if (op === 'resolve') return null;
  const address = target.slice(0, target.lastIndexOf(':'));
  if (op !== 'listen' && (address === '127.0.0.1' || address === '[::1]')) return 'localhost';
  return typeof parseDestination(address) === 'string' ? null : address;
}
