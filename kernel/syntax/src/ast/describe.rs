//! What to call each node: for `%parse`, its tooltips, and snapshots.

use std::fmt::{self, Write};

use super::{ContextBase, ExprKind, Function, Literal, Location, Node, Slot, StmtKind, StoreMode, Variable};

impl Node<'_> {
    /// The name of its kind, such as `Binary`.
    pub fn kind(self) -> &'static str {
        self.kind_and_help().0
    }

    /// One plain sentence about its kind.
    pub fn help(self) -> &'static str {
        self.kind_and_help().1
    }

    fn kind_and_help(self) -> (&'static str, &'static str) {
        use ExprKind::*;
        use StmtKind::*;
        match self {
            Node::Expr(expr) => match expr.kind {
                Literal(_) => ("Literal", "A constant."),
                This => ("This", "The receiver, as the caller passed it."),
                ThisFunction => ("ThisFunction", "The closure that is running."),
                OuterContext => ("OuterContext", "The context in which the running closure was made."),
                Receiver => ("Receiver", "The call's receiver again, to look the method up on."),
                Read(_) => ("Read", "Reads a parameter, a local or a context slot."),
                Write { .. } => ("Write", "Assigns a parameter, a local or a context slot."),
                ReadGlobal { .. } => {
                    ("ReadGlobal", "Reads a global through the property cell cached in its slot.")
                }
                WriteGlobal { .. } => ("WriteGlobal", "Assigns a global through its property cell."),
                Get { .. } => ("Get", "Loads a named property, through an inline cache."),
                GetKeyed { .. } => {
                    ("GetKeyed", "Loads an element or a computed property, through an inline cache.")
                }
                Set { .. } => ("Set", "Stores a named property, through an inline cache."),
                SetKeyed { .. } => {
                    ("SetKeyed", "Stores an element or a computed property, through an inline cache.")
                }
                Unary { .. } => ("Unary", "Arithmetic on one operand; its stub records the types it sees."),
                Binary { .. } => {
                    ("Binary", "Arithmetic on two operands; its stub records the types it sees.")
                }
                Compare { .. } => ("Compare", "A comparison; its stub records the types it sees."),
                ToBoolean(_) => ("ToBoolean", "A truth test; its stub records the kinds of value it sees."),
                Is { .. } => ("Is", "A type test that needs no feedback."),
                InstanceOf { .. } => {
                    ("InstanceOf", "The `instanceof` operator; its slot remembers the constructor.")
                }
                Not(_) => ("Not", "Negates a condition."),
                And(..) => ("And", "Tests its second condition only if the first holds."),
                Or(..) => ("Or", "Tests its second condition only if the first fails."),
                Conditional { .. } => ("Conditional", "Picks one of two expressions."),
                Call { .. } => ("Call", "Calls a function; its slot remembers which."),
                Construct { .. } => {
                    ("Construct", "`new` or `super(...)`; its slot remembers the constructor.")
                }
                Object { .. } => ("Object", "An object literal; its slot holds the shape."),
                Array { .. } => ("Array", "An array literal; its slot remembers the elements kind."),
                Closure { .. } => {
                    ("Closure", "Makes a function object from a function literal and a context.")
                }
                NewContext { .. } => {
                    ("NewContext", "Makes room on the heap for variables that closures capture.")
                }
                Intrinsic { .. } => {
                    ("Intrinsic", "An operation of the runtime that has no syntax of its own.")
                }
                Do { .. } => ("Do", "Runs statements, then gives a value."),
            },
            Node::Stmt(stmt) => match stmt.kind {
                Expression(_) => ("Expression", "Evaluates an expression and drops its value."),
                Block { .. } => ("Block", "Statements in order."),
                If { .. } => ("If", "Runs a statement if a condition holds."),
                Loop { .. } => ("Loop", "Every kind of loop: test, body, next, and round again."),
                Switch { .. } => {
                    ("Switch", "Tries each case's test, then runs on from the one that matched.")
                }
                Break(_) => ("Break", "Jumps to the end of the statement with this label."),
                Continue(_) => ("Continue", "Jumps to the `next` part of the loop with this label."),
                Return(_) => ("Return", "Leaves the function with a value."),
                Throw { .. } => ("Throw", "Throws a value."),
                TryCatch { .. } => ("TryCatch", "Runs a handler if its body throws."),
                Suspend { .. } => ("Suspend", "Saves the locals on the heap, and returns for now."),
                Resume { .. } => ("Resume", "Takes saved locals back, and goes on after their `Suspend`."),
            },
        }
    }

    /// Its operator, name or value; or nothing.
    pub fn detail(self) -> String {
        use ExprKind::*;
        use StmtKind::*;
        let defines = |mode: &StoreMode| if *mode == StoreMode::Define { "define " } else { "" };
        match self {
            Node::Expr(expr) => match &expr.kind {
                Literal(literal) => literal.to_string(),
                Read(variable) | Write { variable, .. } => variable.to_string(),
                ReadGlobal { name, .. } | WriteGlobal { name, .. } => name.to_string(),
                Get { name, .. } => format!(".{name}"),
                Set { name, mode, .. } => format!("{}.{name}", defines(mode)),
                SetKeyed { mode, .. } => defines(mode).trim_end().into(),
                Unary { op, .. } | Binary { op, .. } => op.symbol().into(),
                Compare { op, .. } => op.symbol().into(),
                Is { test, .. } => format!("{test:?}"),
                Construct { forwards_arguments: true, .. } => "...arguments".into(),
                Object { properties, .. } => {
                    let names: Vec<String> = properties.iter().map(|(name, _)| name.to_string()).collect();
                    format!("{{{}}}", names.join(", "))
                }
                Closure { function, .. } => function.display_name.clone(),
                NewContext { slots: 1, .. } => "1 slot".into(),
                NewContext { slots, .. } => format!("{slots} slots"),
                Intrinsic { intrinsic, .. } => intrinsic.name().into(),
                _ => String::new(),
            },
            Node::Stmt(stmt) => match &stmt.kind {
                Block { label: Some(label), .. }
                | Loop { label, .. }
                | Switch { label, .. }
                | Break(label)
                | Continue(label) => format!("L{}", label.0),
                Throw { is_rethrow: true, .. } => "again".into(),
                _ => String::new(),
            },
        }
    }

    /// Its first slot in the feedback vector (M2).
    pub fn slot(self) -> Option<Slot> {
        use ExprKind::*;
        let Node::Expr(expr) = self else { return None };
        match expr.kind {
            ReadGlobal { slot, .. }
            | WriteGlobal { slot, .. }
            | Get { slot, .. }
            | GetKeyed { slot, .. }
            | Set { slot, .. }
            | SetKeyed { slot, .. }
            | InstanceOf { slot, .. }
            | Call { slot, .. }
            | Construct { slot, .. }
            | Object { slot, .. }
            | Array { slot, .. }
            | Closure { slot, .. } => Some(slot),
            _ => None,
        }
    }

    /// Whether baseline code calls a patched stub for it (M1).
    pub fn has_patched_stub(self) -> bool {
        use ExprKind::*;
        let Node::Expr(expr) = self else { return false };
        matches!(expr.kind, Unary { .. } | Binary { .. } | Compare { .. } | ToBoolean(_))
    }

    fn print(self, role: &str, depth: usize, with_numbers: bool, out: &mut String) {
        let role = if role.is_empty() { String::new() } else { format!("{role}: ") };
        out.push_str(format!("{:1$}{role}{2} {3}", "", 2 * depth, self.kind(), self.detail()).trim_end());
        if with_numbers {
            let slot = self.slot().map(|slot| format!(" slot {}", slot.0)).unwrap_or_default();
            let _ = write!(out, "  #{}{slot}", self.id().0);
        }
        out.push('\n');
        self.for_each_child(|role, child| child.print(role, depth + 1, with_numbers, out));
    }
}

impl Function {
    /// The body as an indented tree, one node a line; `with_numbers` adds AST ids and slots.
    pub fn tree(&self, with_numbers: bool) -> String {
        let mut out = String::new();
        self.body.iter().for_each(|stmt| Node::Stmt(stmt).print("", 0, with_numbers, &mut out));
        out
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Literal::Undefined => out.write_str("undefined"),
            Literal::Null => out.write_str("null"),
            Literal::Hole => out.write_str("the hole"),
            Literal::Boolean(value) => write!(out, "{value}"),
            Literal::Number(value) if *value == 0.0 && value.is_sign_negative() => out.write_str("-0"),
            Literal::Number(value) => out.write_str(ryu_js::Buffer::new().format(*value)),
            Literal::BigInt(digits) => write!(out, "{digits}n"),
            Literal::String(text) => write!(out, "{text:?}"),
        }
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.name)?;
        if let Location::Context { base, depth, index } = self.location {
            let context = if base == ContextBase::Outer { "outer context" } else { "context" };
            let parents = if depth > 0 { format!(", {depth} up") } else { String::new() };
            write!(out, " ({context}{parents}, slot {index})")?;
        }
        if self.check_initialized {
            out.write_str(" checked")?;
        }
        Ok(())
    }
}
