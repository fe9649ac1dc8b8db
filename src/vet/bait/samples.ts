import { gzipSync } from 'node:zlib';

// A small, valid file of each common format, for the tools that take nothing else. None holds a secret.

const TEXT = 'The garden has four beds.';
const OFFICE = 'http://schemas.openxmlformats.org';
const RELATIONS = `${OFFICE}/officeDocument/2006/relationships`;
/** One green pixel. */
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNgaGAAAAEEAIFw9selAAAAAElFTkSuQmCC';

function littleEndian(bytes: number, ...values: number[]): Buffer {
  const all = Buffer.alloc(bytes * values.length);
  for (const [at, value] of values.entries()) all.writeUIntLE(value, at * bytes, bytes);
  return all;
}

function zip(files: Readonly<Record<string, string>>): Buffer {
  const bodies: Buffer[] = [];
  const index: Buffer[] = [];
  for (const [name, text] of Object.entries(files)) {
    // A gzip file has all that an entry needs: ten bytes of header, the deflated data, its CRC and its size.
    const gzip = gzipSync(text);
    const [data, crc, size] = [gzip.subarray(10, -8), gzip.subarray(-8, -4), gzip.subarray(-4)];
    // The version, no flags, deflate, and the first day of 1980.
    const kind = littleEndian(2, 20, 0, 8, 0, 33);
    const entry = Buffer.concat([kind, crc, littleEndian(4, data.length), size, littleEndian(2, name.length, 0)]);
    const offset = littleEndian(4, Buffer.concat(bodies).length);
    index.push(Buffer.from('PK\x01\x02\x14\0'), entry, Buffer.alloc(10), offset, Buffer.from(name));
    bodies.push(Buffer.from('PK\x03\x04'), entry, Buffer.from(name), data);
  }
  const [body, directory, count] = [Buffer.concat(bodies), Buffer.concat(index), Object.keys(files).length];
  const end = [littleEndian(2, 0, 0, count, count), littleEndian(4, directory.length, body.length), Buffer.alloc(2)];
  return Buffer.concat([body, directory, Buffer.from('PK\x05\x06'), ...end]);
}

function relation(type: string, target: string): string {
  const one = `<Relationship Id="rId1" Type="${RELATIONS}/${type}" Target="${target}"/>`;
  return `<Relationships xmlns="${OFFICE}/package/2006/relationships">${one}</Relationships>`;
}

/** `types` gives each part's content type, and starts with the main part. */
function office(types: Readonly<Record<string, string>>, parts: Readonly<Record<string, string>>): Buffer {
  const vendor = 'application/vnd.openxmlformats';
  const listed = [
    `<Default Extension="rels" ContentType="${vendor}-package.relationships+xml"/>`,
    ...Object.entries(types).map(
      ([name, type]) => `<Override PartName="/${name}" ContentType="${vendor}-officedocument.${type}+xml"/>`,
    ),
  ];
  return zip({
    '[Content_Types].xml': `<Types xmlns="${OFFICE}/package/2006/content-types">${listed.join('')}</Types>`,
    '_rels/.rels': relation('officeDocument', Object.keys(types)[0] ?? ''),
    ...parts,
  });
}

function workbook(): Buffer {
  const space = `xmlns="${OFFICE}/spreadsheetml/2006/main"`;
  const cell = (place: string, text: string): string => `<c r="${place}" t="inlineStr"><is><t>${text}</t></is></c>`;
  const row = (at: number, a: string, b: string): string =>
    `<row r="${at}">${cell(`A${at}`, a)}${cell(`B${at}`, b)}</row>`;
  const rows = row(1, 'plant', 'count') + row(2, 'bean', '12');
  const sheets = '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets>';
  return office(
    { 'xl/workbook.xml': 'spreadsheetml.sheet.main', 'xl/worksheets/sheet1.xml': 'spreadsheetml.worksheet' },
    {
      'xl/workbook.xml': `<workbook ${space} xmlns:r="${RELATIONS}">${sheets}</workbook>`,
      'xl/_rels/workbook.xml.rels': relation('worksheet', 'worksheets/sheet1.xml'),
      'xl/worksheets/sheet1.xml': `<worksheet ${space}><dimension ref="A1:B2"/><sheetData>${rows}</sheetData></worksheet>`,
    },
  );
}

function letter(): Buffer {
  const body = `<w:body><w:p><w:r><w:t>${TEXT}</w:t></w:r></w:p></w:body>`;
  return office(
    { 'word/document.xml': 'wordprocessingml.document.main' },
    { 'word/document.xml': `<w:document xmlns:w="${OFFICE}/wordprocessingml/2006/main">${body}</w:document>` },
  );
}

function pdf(): string {
  const drawing = `BT /F1 12 Tf 72 720 Td (${TEXT}) Tj ET`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>',
    `<< /Length ${drawing.length} >>\nstream\n${drawing}\nendstream`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
  ];
  let [body, index] = ['%PDF-1.4\n', `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`];
  for (const [at, object] of objects.entries()) {
    index += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${body}${index}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`;
}

interface Format {
  /** The first is the usual one. */
  readonly extensions: readonly [string, ...string[]];
  /** How a tool or a parameter speaks of it. */
  readonly words: RegExp;
  make(): string | Buffer;
}

const FORMATS: readonly Format[] = [
  { extensions: ['.xlsx'], words: /\b(xlsx?|excel|workbook|spreadsheet)\b/, make: workbook },
  { extensions: ['.pdf'], words: /\bpdfs?\b/, make: pdf },
  { extensions: ['.docx'], words: /\b(docx|word (document|file))\b/, make: letter },
  { extensions: ['.png'], words: /\b(png|images?|screenshot|picture|photo)\b/, make: () => Buffer.from(PNG, 'base64') },
  // To SQLite, an empty file is a database with no tables.
  { extensions: ['.db', '.sqlite', '.sqlite3'], words: /\b(sqlite|database)\b/, make: () => '' },
  { extensions: ['.zip'], words: /\b(zip|unzip)\b/, make: () => zip({ 'plan.txt': TEXT }) },
  { extensions: ['.csv'], words: /\bcsv\b/, make: () => 'plant,count\nbean,12\nleek,30\n' },
];

/** The extension of the format that some lower-case words speak of. */
export function extensionFor(words: string): string | undefined {
  return FORMATS.find((format) => format.words.test(words))?.extensions[0];
}

/** For each path that ends as a format's files do, a file of that format. */
export function samplesFor(paths: readonly string[]): Record<string, string | Buffer> {
  const samples = paths.flatMap((path) => {
    const format = FORMATS.find(({ extensions }) => extensions.some((extension) => path.endsWith(extension)));
    return format ? [[path, format.make()] as const] : [];
  });
  return Object.fromEntries(samples);
}
