// Sets the blocks of engine/reports/blocks.py. They arrive as data, so no text in them is read as markup.
#let report = json("report.json")
#let text-width = 16cm
#let (ink, muted, accent, rule) = ("#1b2130", "#5d6880", "#1f6dd0", "#d5dae3").map(rgb)

#set document(title: report.title)
#set text(font: json("fonts.json"), size: 10pt, fill: ink, lang: "en")
#set par(leading: 0.7em, spacing: 1.1em)
#set page(paper: "a4", margin: (x: (21cm - text-width) / 2, top: 2.2cm, bottom: 2.4cm), footer: context {
  set text(8pt, fill: muted)
  grid(columns: (1fr, auto), column-gutter: 2em, report.title, counter(page).display("1 / 1", both: true))
})
#show title: set text(22pt)
#show heading: set block(above: 1.7em, below: 0.9em)
#show heading: set text(12pt, fill: accent)

// A very long word may break anywhere, or it would run out of its cell or off the page.
#let breakable(words, longest) = {
  show regex("[^\s\u{200b}]{" + str(longest) + ",}"): found => found.text.clusters().join("\u{200b}")
  words
}
#let caption(words) = text(8.5pt, fill: muted, breakable(words, 60))
#let panel = block.with(width: 100%, inset: 8pt, radius: 3pt)

#let paragraph(it) = {
  let words = breakable(it.text, 50)
  if it.look == "lead" { par(text(13pt, weight: "bold", words)) }
  else if it.look == "muted" { par(text(fill: muted, words)) }
  else if it.look == "warning" { panel(fill: rgb("#fff4dc"), stroke: 0.6pt + rgb("#e0b252"))[*Warning:* #words] }
  else if it.look == "listing" { panel(fill: rgb("#f4f6f9"), raw(it.text, block: true)) }
  else { par(words) }
}

#let key-figures(it) = grid(
  columns: (1fr,) * it.labels.len(), column-gutter: 6pt, inset: 8pt, fill: rgb("#f4f6f9"), align: bottom,
  ..it.labels.zip(it.values).map(((label, value)) => stack(
    spacing: 7pt, text(8.5pt, fill: muted, breakable(label, 22)), text(12pt, weight: "bold", breakable(value, 18)),
  )),
)

#let cells(it, columns) = table(
  columns: columns,
  align: it.numeric.map(numeric => if numeric { right } else { left }),
  inset: 5pt,
  stroke: (_, row) => (bottom: if row == 0 { 0.8pt + muted } else { 0.4pt + rule }),
  table.header(..it.headings.map(words => strong(breakable(words, 26)))),
  ..it.rows.flatten().map(words => table.cell(breakable: false, breakable(words, 26))),
)

#let sheet(it) = block(above: 1.8em, breakable: it.rows.len() > 12, {
  if it.caption != "" { block(sticky: true, below: 0.7em, caption(it.caption)) }
  set text(if it.headings.len() > 6 { 8pt } else { 9pt }, number-width: "tabular")
  // Spare width is shared out. Where there is none, Typst narrows the widest columns.
  context {
    let natural(at) = measure(stack(strong(it.headings.at(at)), ..it.rows.map(row => row.at(at)))).width + 11pt
    let widths = range(it.headings.len()).map(natural)
    let spare = (text-width - widths.sum()) / widths.len()
    cells(it, if spare > 0pt { widths.map(width => width + spare) } else { widths.len() })
  }
})

#for (at, it) in report.blocks.enumerate() {
  if it.kind == "heading" {
    if it.new_page { pagebreak(weak: true) }
    show heading: set text(18pt, fill: ink) if it.new_page
    if it.level == 0 { title(breakable(it.text, 30)) } else { heading(level: it.level, breakable(it.text, 50)) }
  } else if it.kind == "paragraph" { paragraph(it) }
  else if it.kind == "keyfigures" { block(breakable: false, key-figures(it)) }
  else if it.kind == "table" { sheet(it) }
  else { block(breakable: false, { image(str(at) + ".svg", width: 100%, alt: it.alt); caption(it.caption) }) }
}
