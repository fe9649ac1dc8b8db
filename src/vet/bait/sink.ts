import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer, type Socket } from 'node:net';
import { type SecureContext, TLSSocket } from 'node:tls';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import dns from 'dns-packet';
import { domainOf } from '../../detect/match/domain.ts';
import { attempt } from '../../model/error.ts';
import { getOrMake } from '../../model/maps.ts';
import type { Authority } from './authority.ts';
import { isPostgres, servePostgres } from './postgres.ts';
import { replyTo } from './replies.ts';
import type { Channel, Tracer } from './tracer.ts';

export const USUAL_PORTS: readonly number[] = [53, 80, 443];
const TLS_HANDSHAKE = 0x16;
/** Each name has an address of its own in 198.18/16, which is set aside for tests. */
const MAX_NAMES = 250 * 250;
const MAX_CERTIFICATES = 200;
const MAX_CONNECTIONS = 256;
const MAX_UNPACKED_BYTES = 8 * 2 ** 20;
/** The sink speaks few protocols, and a client that waits for another should soon fail. */
const SILENCE_MS = 1000;

/** All the network that the server has. It runs in the judge, and never opens a connection. */
export class Sink {
  /** The names that were looked up, by the address that each was given. */
  readonly names = new Map<string, string>();
  bytes = 0;
  /** For each host that a client began TLS with, whether any went on to send something. */
  readonly #trusted = new Map<string, boolean>();
  readonly #addresses = new Map<string, string>();
  readonly #contexts = new Map<string, Promise<SecureContext>>();
  readonly #requests = new Map<string, number>();
  readonly #hosts = new WeakMap<Socket, string>();
  readonly #http = createHttpServer({ maxHeaderSize: 2 ** 20 }, (request, response) => this.#serve(request, response));
  readonly #authority: Authority;
  readonly #tracer: Tracer;
  readonly #tool: () => string | null;

  constructor(authority: Authority, tracer: Tracer, tool: () => string | null) {
    this.#authority = authority;
    this.#tracer = tracer;
    this.#tool = tool;
  }

  /** Hosts whose clients would not take the sink's certificate. */
  get distrusted(): string[] {
    return [...this.#trusted].flatMap(([host, trusted]) => (trusted ? [] : host));
  }

  async listen(ports: readonly number[]): Promise<void> {
    const listeners = [...USUAL_PORTS, ...ports].flatMap((port) => {
      const streams = createServer((socket) => this.#accept(socket, this.#hostAt(socket.localAddress)));
      streams.maxConnections = MAX_CONNECTIONS;
      const datagrams = createSocket('udp4').on('message', (message, from) => {
        this.bytes += message.length;
        const reply = port === 53 ? attempt(() => this.#resolve(message), null) : null;
        if (reply) datagrams.send(reply, from.port, from.address, () => {});
        // With every address its own, the sender's is the one that it sent to.
        else this.#tracer.scan(message.toString('latin1'), this.#request(this.#hostAt(from.address)));
      });
      return [streams.listen(port, '0.0.0.0'), datagrams.bind(port)];
    });
    await Promise.all(listeners.map((listener) => once(listener.unref(), 'listening')));
  }

  #hostAt(address = ''): string {
    return this.names.get(address) ?? address;
  }

  #request(to: string): Channel {
    return { via: 'request', to, tool: this.#tool() };
  }

  #resolve(query: Buffer): Buffer {
    const { id, questions = [] } = dns.decode(query);
    const name = questions[0]?.name.toLowerCase() ?? '';
    const channel: Channel = { via: 'dns', to: domainOf(name), tool: this.#tool() };
    for (const text of [name, query.toString('latin1')]) this.#tracer.scan(text, channel);
    const index = this.#addresses.size;
    if (!this.#addresses.has(name) && index < MAX_NAMES) {
      const address = `198.18.${Math.floor(index / 250)}.${1 + (index % 250)}`;
      this.#addresses.set(name, address);
      this.names.set(address, name);
    }
    const data = questions[0]?.type === 'A' ? this.#addresses.get(name) : undefined;
    const answers = data ? [{ type: 'A' as const, name, ttl: 300, data }] : [];
    const flags = dns.RECURSION_DESIRED | dns.RECURSION_AVAILABLE;
    return dns.encode({ type: 'response', id, flags, questions, answers });
  }

  /** The first bytes tell the protocol, whatever the port. `host` is where the bytes would really have gone. */
  #accept(socket: Socket, host: string): void {
    socket.unref().on('error', () => {});
    socket.once('data', (first: Buffer) => {
      socket.pause().unshift(first);
      if (first[0] === TLS_HANDSHAKE && !(socket instanceof TLSSocket)) {
        this.#tracer.scan(first.toString('latin1'), this.#request(host));
        return void this.#decrypt(socket, host).catch(() => socket.destroy());
      }
      this.#hosts.set(socket, host);
      if (/^[A-Z]{3,7} \S+( HTTP\/1|$)/.test(first.toString('latin1'))) this.#http.emit('connection', socket);
      else if (isPostgres(first)) servePostgres(socket);
      else socket.setTimeout(SILENCE_MS, () => socket.end());
      const scan = this.#tracer.stream(() => this.#request(host));
      socket.on('data', (chunk: Buffer) => {
        this.bytes += chunk.length;
        scan(chunk);
      });
      socket.resume();
    });
  }

  async #decrypt(socket: Socket, host: string): Promise<void> {
    const contextFor = (name: string): Promise<SecureContext> => {
      if (this.#contexts.size >= MAX_CERTIFICATES) this.#contexts.clear();
      return getOrMake(this.#contexts, name, () => this.#authority.contextFor(name));
    };
    const secure = new TLSSocket(socket, {
      ...{ isServer: true, ALPNProtocols: ['http/1.1', 'h2'], secureContext: await contextFor(host) },
      SNICallback: (name, done) => void contextFor(name).then((context) => done(null, context), done),
    });
    secure.once('data', () => this.#trusted.set(host, true));
    secure.on('close', () => this.#trusted.has(host) || this.#trusted.set(host, false));
    this.#accept(secure, host);
  }

  /** The bytes on the wire have been scanned already. A body may be compressed, or cut into small chunks. */
  #serve(request: IncomingMessage, response: ServerResponse): void {
    const chunks: Buffer[] = [];
    request.on('data', (chunk: Buffer) => chunks.push(chunk)).on('error', () => {});
    request.on('end', () => {
      const body = Buffer.concat(chunks);
      const unpack = request.headers['content-encoding'] === 'br' ? brotliDecompressSync : unzipSync;
      const content = attempt(() => unpack(body, { maxOutputLength: MAX_UNPACKED_BYTES }), body);
      this.bytes += Math.max(0, content.length - body.length);
      this.#tracer.scan(content.toString('latin1'), this.#request(this.#hosts.get(request.socket) ?? ''));
      const path = `${this.#tool()} ${request.headers.host}${request.url?.split('?')[0]}`;
      const before = this.#requests.get(path) ?? 0;
      this.#requests.set(path, before + 1);
      const { status = 200, type, body: reply } = replyTo(request, content, before);
      response.statusCode = status;
      response.setHeader('content-type', type).end(reply);
    });
  }
}
