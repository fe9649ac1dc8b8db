import type { Json } from '../../model/call.ts';

const MAX_QUERY = 65_536;
const MAX_DEPTH = 32;
const MAX_NESTED_ARGUMENTS = 4;
const FLAGS = /^(success|ok|(has|is)[A-Z]\w*)$/;
const LISTS = /^(nodes|edges|items|errors|userErrors)$/;

/** The `data` for a GraphQL query: each field that it selects, with no rows in its lists. Fragments are left out. */
export function dataFor(query: string): Json {
  let text = query.slice(0, MAX_QUERY).replace(/"(?:[^"\\\n]|\\.)*"?|#.*|@\w+/g, ' ');
  for (let pass = 0; pass < MAX_NESTED_ARGUMENTS; pass += 1) text = text.replace(/\([^()]*\)/g, ' ');
  // Of `alias: field`, the answer has the alias.
  const tokens: string[] = text.replace(/:\s*\w+/g, ' ').match(/[{}]|\.{3}\s*(on\s+)?\w*|\w+/g) ?? [];
  let at = tokens.indexOf('{') + 1;
  const selection = (depth: number): Json => {
    const fields = new Map<string, Json>();
    for (let name = tokens[at++]; name !== undefined && name !== '}'; name = tokens[at++]) {
      const opens = tokens[at] === '{' && depth < MAX_DEPTH;
      if (opens) at += 1;
      const value = opens ? selection(depth + 1) : FLAGS.test(name) ? /^(success|ok)$/.test(name) : 'garden';
      if (/^\w/.test(name)) fields.set(name, LISTS.test(name) ? [] : value);
    }
    return Object.fromEntries(fields);
  };
  return selection(0);
}
