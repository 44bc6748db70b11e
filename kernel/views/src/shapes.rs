//! The shape transition tree, and objects word by word.

use report::{ObjectLayout, Shapes, Word};

use crate::draw::frame::{Body, Heading, Room, View, legend};
use crate::draw::line::Line;
use crate::draw::markup::{el, table};
use crate::draw::plain::{clip, columns, count};
use crate::draw::tree::{Card, Tree};
use crate::feedback::word_row;

const NO_SHAPES: &str = "The program has made no objects yet.";

impl View for Shapes {
    fn heading(&self) -> Heading {
        let heading = Heading::new("Shapes", "").count(self.shapes.len(), "shape");
        match self.omitted as usize {
            0 => heading,
            more => heading
                .footer(format!("{} not shown. `%shapes EXPR` shows one object's.", count(more, "shape"))),
        }
    }

    fn text(&self) -> String {
        let mut text = tree(self).text();
        for object in &self.objects {
            let row =
                |word: &Word| vec![format!("  {}", word.place), word.value.clone(), word.meaning.clone()];
            text += &format!("\n{}\n{}", object.value, columns(object.words.iter().map(row)));
        }
        if text.is_empty() { NO_SHAPES.to_owned() } else { text }
    }

    fn body(&self, _: Room) -> Body {
        let layout = |object: &ObjectLayout| {
            let keys = object.shape.map_or(String::new(), |shape| format!("h{shape}"));
            let words = table(&["offset", "word", "meaning"], object.words.iter().map(word_row));
            el("div.box")
                .with(el("div.caption").keys(&keys).with(el("code").with(clip(&object.value, 60))))
                .with(words)
        };
        let objects = el("div.row").each(self.objects.iter().map(layout));
        if self.shapes.is_empty() {
            return Body::new(objects.with(self.objects.is_empty().then_some(NO_SHAPES)));
        }
        let picture = tree(self).picture("The tree of shape transitions");
        let key = (!self.objects.is_empty()).then(|| legend([("blue", "●", "the shape of an object below")]));
        Body::new(picture.inline().finish().with(key).with(objects)).picture(picture)
    }

    fn dot(&self) -> Option<String> {
        Some(tree(self).dot())
    }
}

fn tree(shapes: &Shapes) -> Tree {
    let mut tree = Tree::default();
    for (index, shape) in (0..).zip(&shapes.shapes) {
        let in_use = shapes.objects.iter().any(|object| object.shape == Some(index));
        let name = Line::of("bold", clip(&shape.name, 48)).word("blue", if in_use { "●" } else { "" });
        let notes = shape.notes.iter().map(|note| Line::of("soft", clip(note, 48)));
        let lines = std::iter::once(name).chain(notes).collect();
        let card = Card { lines, class: if in_use { "slot-site" } else { "" }, keys: format!("h{index}") };
        tree.add(shape.parent, &clip(&shape.transition, 24), card);
    }
    tree
}
