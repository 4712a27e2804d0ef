// Line numbers and syntax highlighting, added when a tab is first opened to save build time.
{
  const DOUBLE_QUOTED_STRING = String.raw`"(?:[^"\\]|\\[^])*"`;
  const NUMBER = String.raw`(?<![\w.-])-?\d+(?:\.\d+)?(?![\w.-])`;
  const buildKeywordPattern = (keywords) =>
    String.raw`(?<![\w.$])(?:${keywords.replaceAll(" ", "|")})(?![\w.])`;
  const AFTER_INDICATOR = String.raw`(?<=(?:^|[:,-] |[\[{,]) *)`;

  // In each language, the first token type that matches at a position has precedence.
  const LANGUAGES = {
    YAML: {
      comment: String.raw`(?<!\S)#.*`,
      key: String.raw`\b(?<=(?:^ *(?:- )*|[{,] *))[\w.-]+(?=:(?: |$))`,
      string: String.raw`(?=["'])${AFTER_INDICATOR}(?:${DOUBLE_QUOTED_STRING}|'(?:[^']|'')*')`,
      keyword: String.raw`(?<=: )(?:true|false|null)(?= *(?:[,}#]|$))`,
      number: String.raw`(?<=: |\[|, )${NUMBER}(?= *(?:[,}\]#]|$))`,
    },
    Python: {
      comment: "#.*",
      string: String.raw`"""[^]*?"""|'''[^]*?'''|${DOUBLE_QUOTED_STRING}|'(?:[^'\\\n]|\\.)*'`,
      keyword: buildKeywordPattern(
        "and as assert class def elif else except False for from if import in is lambda None not or raise return True try while with yield",
      ),
      number: NUMBER,
    },
    R: {
      comment: "#.*",
      string: String.raw`${DOUBLE_QUOTED_STRING}|'(?:[^'\\]|\\[^])*'`,
      keyword: `${buildKeywordPattern("else FALSE for function if in library NA NULL return TRUE while")}|<-|\\|>|%>%`,
      number: NUMBER,
    },
    SAS: {
      comment: String.raw`/\*[^]*?\*/|(?<=(?:^|;) *)\*[^;]*;`,
      string: `"[^"]*"|'[^']*'`,
      keyword: `${buildKeywordPattern("and as by data do drop else end format from if keep label length merge not or output proc quit retain run select set then where")}|%\\w+`,
      number: NUMBER,
    },
    Markdown: { key: "^#{1,6} .*", string: "`[^`\\n]+`", keyword: String.raw`\*\*[^*\n]+\*\*` },
  };

  /** Yield the tokens of `text` as [type, text] pairs. Unmatched text has an empty type. */
  function* tokenizeSource(text, language) {
    const patterns = Object.entries(LANGUAGES[language] ?? {});
    const source = patterns.map(([type, pattern]) => `(?<${type}>${pattern})`).join("|");
    if (!source) {
      yield ["", text];
      return;
    }
    const flags = language === "SAS" ? "gmi" : "gm";
    let position = 0;
    for (const match of text.matchAll(new RegExp(source, flags))) {
      yield ["", text.slice(position, match.index)];
      yield [patterns.find(([type]) => match.groups[type] !== undefined)[0], match[0]];
      position = match.index + match[0].length;
    }
    yield ["", text.slice(position)];
  }

  function highlightFile(pre) {
    const code = createElement("code");
    const appendLine = (number) =>
      code.appendChild(
        createElement("span", {
          class: "line",
          id: `${pre.parentElement.id}-${number}`,
          "data-number": number,
        }),
      );
    let lineNumber = 1;
    let line = appendLine(lineNumber);
    for (const [type, text] of tokenizeSource(pre.textContent, pre.dataset.language)) {
      text.split("\n").forEach((segment, index) => {
        if (index > 0) {
          line.append("\n");
          line = appendLine(++lineNumber);
        }
        if (segment)
          line.append(type ? createElement("span", { class: `token-${type}` }, segment) : segment);
      });
    }
    pre.replaceChildren(code);
    pre.classList.add("numbered");
  }

  document.addEventListener("opened", ({ target: panel }) => {
    if (!panel.matches(".of-files") || panel.dataset.ready) return;
    panel.dataset.ready = true;
    findElements(".file > pre", panel).forEach(highlightFile);
    const files = findElements(".file", panel);
    if (files.length < 2 || findElements(".line", panel).length < 40) return;
    const links = files.map((file) =>
      createElement(
        "a",
        { class: "button", href: `#${file.id}` },
        findElement("h3", file).textContent,
      ),
    );
    panel.prepend(createElement("div", { class: "jump" }, links));
  });
}
