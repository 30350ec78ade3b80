// Sets the blocks of engine/reports/blocks.py. They arrive as data, so no text in them is read as markup.
#let report = json("report.json")
#let design = json("design.json")
#let points(numbers) = numbers.map(number => number * 1pt)
#let (paper-width, paper-height) = points(design.paper)
#let (side, top-margin, bottom-margin) = points(design.margins)
#let (padding, cell-padding, indent, key-gap, block-gap) = points(design.spaces)
#let (muted, rule, panel) = design.colours.map(rgb)
#let text-width = paper-width - 2 * side

// A very long word may break anywhere, or it would run out of its cell or off the page.
#let breakable(words, longest) = {
  show regex("[^\s\u{200b}]{" + str(longest) + ",}"): found => found.text.clusters().join("\u{200b}")
  words
}

// Each line is as tall as its look says, whatever the font.
#let lettered(name, body) = {
  let look = design.looks.at(name)
  let (size, line) = points((look.size, look.line))
  set text(size, fill: rgb(look.colour), weight: if look.bold { "bold" } else { "regular" })
  set text(top-edge: line / 2 + 0.35 * size, bottom-edge: 0.35 * size - line / 2)
  body
}

#let spaced(name, body, ..options) = {
  let look = design.looks.at(name)
  let boxed = if look.fill != "" { (fill: rgb(look.fill), inset: (x: 1.5 * padding, y: padding)) }
  let barred = if look.bar != "" { (stroke: (left: 3pt + rgb(look.bar))) }
  block(width: 100%, above: look.before * 1pt, below: look.after * 1pt, ..boxed, ..barred, ..options, lettered(name, body))
}

#let in-margin(words, beside) = lettered("margin", grid(
  columns: (1fr, auto), column-gutter: 2em, align: bottom,
  if words.clusters().len() > 80 { words.clusters().slice(0, 80).join() + "…" } else { words }, beside,
))

#set document(title: report.title)
#set text(font: design.fonts, lang: "en")
#set par(leading: 0pt, spacing: 0pt)
#set page(
  width: paper-width, height: paper-height, margin: (x: side, top: top-margin, bottom: bottom-margin),
  header-ascent: 12pt,
  header: in-margin(report.header, if design.logo != none { image("logo.svg", width: design.logo.at(0) * 1pt, alt: "Logo") }),
  footer: context in-margin(report.footer, if counter(page).final().first() > 1 { counter(page).display("1 / 1", both: true) }),
)
#show title: it => spaced("heading0", it.body)
#show heading: it => spaced("heading" + str(it.level), it.body, sticky: true)

#let paragraph(it) = {
  let words = { if it.label != "" { strong(it.label) + " " }; breakable(it.text, 36) }
  spaced(it.look, {
    if it.look == "listing" { show raw: set text(1.2em); raw(it.text) }
    else if it.look == "point" { list(body-indent: indent - 0.5em, words) }
    else if it.look == "reference" { par(hanging-indent: indent, words) }
    else { par(words) }
  })
}

#let key-figures(it) = block(breakable: false, below: block-gap, grid(
  columns: (1fr,) * it.labels.len(), column-gutter: key-gap, fill: panel,
  inset: (_, row) => (x: padding, top: if row == 0 { padding } else { 0pt }, bottom: if row == 2 { padding } else { 0pt }),
  ..it.labels.map(words => grid.cell(align: bottom, lettered("key_label", breakable(words, 22)))),
  ..it.values.map(words => lettered("key_value", breakable(words, 12))),
  ..it.ranges.map(words => if words != "" { lettered("key_range", breakable(words, 22)) }),
))

#let cells(it, columns) = table(
  columns: columns,
  align: it.numeric.map(numeric => if numeric { right } else { left }),
  inset: (x: 5pt, y: cell-padding),
  stroke: (_, row) => (bottom: if row == 0 { 0.8pt + muted } else { 0.4pt + rule }),
  table.header(..it.headings.map(words => strong(breakable(words, 26)))),
  ..it.rows.flatten().map(words => table.cell(breakable: false, breakable(words, 26))),
)

#let sheet(it) = block(above: block-gap, below: block-gap, breakable: it.rows.len() > 12, {
  if it.caption != "" { spaced("caption", breakable(it.caption, 60), sticky: true) }
  set text(number-width: "tabular")
  // Spare width is shared out. Where there is none, Typst narrows the widest columns.
  lettered(if it.headings.len() > 6 { "wide_cell" } else { "cell" }, context {
    let natural(at) = measure(stack(strong(it.headings.at(at)), ..it.rows.map(row => row.at(at)))).width + 11pt
    let widths = range(it.headings.len()).map(natural)
    let spare = (text-width - widths.sum()) / widths.len()
    cells(it, if spare > 0pt { widths.map(width => width + spare) } else { widths.len() })
  })
})

#let picture(it, file) = block(breakable: false, below: design.looks.caption.after * 1pt, {
  image(file, width: it.width * 1in, alt: it.alt)
  spaced("caption", breakable(it.caption, 60))
})

#for (at, it) in report.blocks.enumerate() {
  if it.kind == "heading" {
    if it.new_page { pagebreak(weak: true) }
    if it.level == 0 { title(breakable(it.text, 30)) } else { heading(level: it.level, breakable(it.text, 40)) }
  } else if it.kind == "paragraph" { paragraph(it) }
  else if it.kind == "keyfigures" { key-figures(it) }
  else if it.kind == "table" { sheet(it) }
  else { picture(it, str(at) + ".svg") }
}
