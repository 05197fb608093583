// Draws captures of `tmux capture-pane -e` as terminal windows, one below the other.
const CELL = { width: 9, height: 19 };
const MARGIN = 16;
const BACKGROUND = "#14171c";
const FOREGROUND = "#d8dee9";
/** By their escape codes. */
const COLOURS = { 31: "#f47067", 32: "#6bc46d", 33: "#daaa3f", 34: "#6cb6ff", 35: "#dcbdfb", 36: "#56d4dd" };
const STYLES = {
  0: { fill: undefined, bold: false, dim: false },
  1: { bold: true },
  2: { dim: true },
  22: { bold: false, dim: false },
  39: { fill: undefined },
  49: {},
  ...Object.fromEntries(Object.entries(COLOURS).map(([code, fill]) => [code, { fill }])),
};

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** Each piece of a screen that has one style, with its row and column. */
function* runsOf(screen) {
  const style = {};
  for (const [row, line] of screen.split("\n").entries()) {
    let column = 0;
    for (const [index, part] of line.split("\x1b[").entries()) {
      const [, codes, text] = index === 0 ? ["", "", part] : /^([\d;]+)m(.*)$/.exec(part);
      for (const code of codes.split(";").filter(Boolean)) {
        if (!STYLES[code]) throw new Error(`No style for the escape code ${code}`);
        Object.assign(style, STYLES[code]);
      }
      for (const piece of text.matchAll(/\S+(?: \S+)*/g))
        yield { ...style, text: piece[0], row, column: column + piece.index };
      column += text.length;
    }
  }
}

/** `textLength` keeps the columns in line, whichever font the viewer has. */
function textOf({ text, row, column, fill, bold, dim }) {
  const place = `x="${MARGIN + column * CELL.width}" y="${MARGIN + row * CELL.height + 14}"`;
  const style = [fill && ` fill="${fill}"`, bold && ' font-weight="bold"', dim && ' opacity="0.6"'];
  const length = `textLength="${text.length * CELL.width}"`;
  return `<text ${place} ${length}${style.filter(Boolean).join("")}>${escaped(text)}</text>`;
}

export function terminalSvg(screens, { columns, title }) {
  const width = columns * CELL.width + 2 * MARGIN;
  let top = 0;
  const windows = screens.flatMap((screen) => {
    const height = screen.trimEnd().split("\n").length * CELL.height + 2 * MARGIN;
    const group = `<g transform="translate(0 ${top})">`;
    top += height + MARGIN;
    const frame = `<rect width="${width}" height="${height}" rx="8" fill="${BACKGROUND}"/>`;
    return [group, frame, ...Array.from(runsOf(screen), textOf), "</g>"];
  });
  const size = `width="${width}" height="${top - MARGIN}" viewBox="0 0 ${width} ${top - MARGIN}"`;
  const font = `font-size="15" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace"`;
  const start = `<svg xmlns="http://www.w3.org/2000/svg" ${size} fill="${FOREGROUND}" ${font}>`;
  return [start, `<title>${escaped(title)}</title>`, ...windows, "</svg>\n"].join("\n");
}
