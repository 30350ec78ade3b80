// Sets the parts of engine/reports/slides/preview.py. They arrive as data, so no text in them is read as markup.
#let design = json("design.json")
#let points(numbers) = numbers.map(number => number * 1pt)
#let (slide-width, slide-height) = points(design.size)
#let anchors = (t: top, ctr: horizon, b: bottom)
#let colour(code) = if code == "" { none } else { rgb(code) }

#set page(width: slide-width, height: slide-height, margin: 0pt)
#set text(font: design.fonts, top-edge: (design.leading - 0.25) * 1em, bottom-edge: -0.25em)
#set par(leading: 0pt, spacing: 0pt)

#let words(paragraph) = {
  let runs = paragraph.runs.map(run => {
    text(size: run.size * 1pt, weight: if run.bold { "bold" } else { "regular" }, fill: rgb(run.colour), run.text)
  })
  v(paragraph.before * 1pt)
  align(if paragraph.right { right } else { left }, par(runs.sum(default: [])))
}

#let drawn(part) = {
  let (x, y, width, height) = points(part.place)
  let body = if "picture" in part {
    image(part.picture, width: width, height: height)
  } else {
    block(
      width: width,
      height: height,
      fill: colour(part.at("fill", default: "")),
      stroke: (bottom: colour(part.at("rule", default: ""))),
      inset: (x: part.at("inset", default: 0) * 1pt),
      align(anchors.at(part.anchor), part.paragraphs.map(words).sum(default: [])),
    )
  }
  place(top + left, dx: x, dy: y, body)
}

#for parts in json("slides.json") { page(parts.map(drawn).join()) }
