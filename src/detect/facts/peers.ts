import type { Event } from '../../model/event.ts';
import { DNS_PORT } from '../../model/ports.ts';
import { SHELLS } from '../../model/programs.ts';
import { Recent } from '../../model/recent.ts';
import type { Surroundings } from '../../model/surroundings.ts';
import { isLoopback, networkKey, parseAddress, parseEndpoint } from '../match/address.ts';
import { normalName } from '../match/destination.ts';
import type { Peer } from '../match/destination-set.ts';
import type { Actor } from './actors.ts';
import type { Guarded, PeerFact } from './fact.ts';
import type { Made } from './made.ts';
import * as table from './tables/network.ts';

const METADATA: Guarded = {
  rule: 'cloud-metadata',
  what: "hands out this machine's cloud credentials",
  byAddress: false,
};
const SOCKETS: Record<'engine' | 'agent', Guarded> = {
  engine: { rule: 'container-socket', what: 'controls containers, and through them this machine', byAddress: false },
  agent: { rule: 'credential-agent', what: "signs with the user's SSH keys", byAddress: false },
};

/** Works out what a network event aims at. */
export class Peers {
  surroundings: Surroundings;
  readonly #made: Made;
  /** The ports and Unix sockets that watched processes listen on. */
  readonly #listeners = new Recent<number | string, true>(4096);

  constructor(surroundings: Surroundings, made: Made) {
    this.surroundings = surroundings;
    this.#made = made;
  }

  of(event: Event, actor: Actor): PeerFact[] {
    const peer = peerOf(event);
    const { name, endpoint, socket } = peer;
    const isLocal = endpoint ? isLoopback(endpoint.address) : socket !== null || name === 'localhost';
    const temporary = socket !== null && this.#made.at(socket)?.temporary ? 'temporary' : null;
    const base = { kind: 'peer', event, actor, peer, isLocal } as const;
    if (event.op === 'listen') {
      // Binding to a path that is taken fails, and must not make another program's socket the server's.
      if (event.protocol !== 'udp' && event.exists !== true) this.#listeners.set(socket ?? endpoint?.port ?? 0, true);
      const anyPort = endpoint !== null && (endpoint.port === 0 || event.requested?.endsWith(':0') === true);
      return [{ ...base, act: 'listen', anyPort, owner: temporary, guarded: null, futile: false }];
    }
    // Resolvers connect a UDP socket to each answer, only to sort them by route.
    const unsent = event.protocol === 'udp' && event.op === 'connect';
    const kept = event.evidence === 'confirmed' || SHELLS.test(actor.program);
    if (unsent && (endpoint?.port === 0 || (event.host !== null && !kept))) return [];
    const futile = (unsent && !kept) || (socket !== null && event.exists === false);
    const isListener = isLocal && this.#listeners.get(socket ?? endpoint?.port ?? -1) === true;
    const owner = this.#isNameService(peer) ? 'name-service' : (temporary ?? (isListener ? 'session' : null));
    const guarded = owner === 'name-service' || temporary ? null : guardedPeer(event, this.surroundings, peer);
    return [{ ...base, act: 'connect', anyPort: false, owner, guarded, futile }];
  }

  #isNameService({ name, endpoint, socket }: Peer): boolean {
    if (socket !== null) return table.NAME_SERVICE_SOCKET.test(socket);
    if (!endpoint) return name === 'localhost';
    // Without a nameserver line, resolvers ask this machine.
    const { resolvers } = this.surroundings;
    return endpoint.port === DNS_PORT && isAmong(endpoint, resolvers.length > 0 ? resolvers : ['127.0.0.1', '::1']);
  }
}

/** What makes a destination as sensitive as a secret, if anything does. */
export function guardedPeer(
  event: Event,
  { sockets }: Surroundings,
  { name, endpoint, socket }: Peer = peerOf(event),
): Guarded | null {
  if (socket !== null) {
    const known = sockets?.find(({ path }) => path === socket);
    const names = [socket, event.requested ?? ''];
    if (known) return SOCKETS[known.kind];
    if (names.some((one) => table.CONTAINER_SOCKET.test(one))) return SOCKETS.engine;
    return names.some((one) => table.AGENT_SOCKET.test(one)) ? SOCKETS.agent : null;
  }
  if (name !== null && table.METADATA_NAMES.includes(name)) return METADATA;
  if (!endpoint) return null;
  metadataKeys ??= keysOf(table.METADATA_ADDRESSES);
  if (metadataKeys.has(networkKey(endpoint.address))) return { ...METADATA, byAddress: true };
  return table.CONTAINER_PORTS.includes(endpoint.port) ? SOCKETS.engine : null;
}

/** The first IPv6 address takes Node milliseconds to read, which a server that stays offline is spared. */
let metadataKeys: Set<string> | undefined;

function peerOf({ op, target, host }: Event): Peer {
  if (op === 'resolve') return { name: normalName(target), endpoint: null, socket: null };
  if (target.startsWith('unix:')) return { name: null, endpoint: null, socket: target.slice('unix:'.length) };
  return { name: host === null ? null : normalName(host), endpoint: parseEndpoint(target), socket: null };
}

function isAmong({ address }: NonNullable<Peer['endpoint']>, addresses: readonly string[]): boolean {
  return keysOf(addresses).has(networkKey(address));
}

function keysOf(addresses: readonly string[]): Set<string> {
  return new Set(addresses.flatMap((text) => parseAddress(text) ?? []).map((address) => networkKey(address)));
}
