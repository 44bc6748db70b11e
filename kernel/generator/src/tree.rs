//! A program is text with holes, and in each hole another such node. That is all the structure that shrinking
//! needs. Whatever keeps a program finite, such as a loop's bound, is plain text and so cannot be shrunk away.

/// What an expression may give. The types bound a program's cost; they do not make it well behaved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    /// Usually a number. It may be anything that `+` does not turn into a string, so sums cannot grow.
    Number,
    Boolean,
    Text,
    /// Usually has the fields `x` and `y`, the accessor `size` and the method `step`.
    Object,
    /// Of numbers.
    Array,
    /// From a number to a number.
    Function,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Can be left out.
    Statement,
    /// Can give way to a simpler one of its type.
    Expression(Type),
    /// Changes only through its children.
    Fixed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Node {
    pub kind: Kind,
    /// Each [`HOLE`] stands for the next child.
    pub text: String,
    pub children: Vec<Node>,
}

pub(crate) const HOLE: char = '@';

impl Node {
    pub fn new(kind: Kind, text: impl Into<String>, children: impl Into<Vec<Node>>) -> Node {
        let node = Node { kind, text: text.into(), children: children.into() };
        debug_assert_eq!(node.text.matches(HOLE).count(), node.children.len(), "{}", node.text);
        node
    }

    pub fn leaf(of: Type, text: impl Into<String>) -> Node {
        Node::new(Kind::Expression(of), text, [])
    }

    pub fn statement(text: impl Into<String>, children: impl Into<Vec<Node>>) -> Node {
        Node::new(Kind::Statement, text, children)
    }

    pub fn list(separator: &str, children: Vec<Node>) -> Node {
        Node::new(Kind::Fixed, vec!["@"; children.len()].join(separator), children)
    }

    /// The text with its holes filled, indented by its braces.
    pub fn source(&self) -> String {
        let mut flat = String::new();
        self.write(&mut flat);
        let (mut source, mut depth) = (String::new(), 0);
        for line in flat.lines().filter(|line| !line.is_empty()) {
            depth -= usize::from(line.starts_with('}') && depth > 0);
            source.extend(std::iter::repeat_n("  ", depth).chain([line, "\n"]));
            depth += usize::from(line.ends_with('{'));
        }
        source
    }

    fn write(&self, out: &mut String) {
        let mut children = self.children.iter();
        for piece in self.text.split(HOLE) {
            out.push_str(piece);
            if let Some(child) = children.next() {
                child.write(out);
            }
        }
    }
}
