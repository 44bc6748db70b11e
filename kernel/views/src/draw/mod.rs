//! What every view is drawn with: markup, styled lines, pictures, source panes and the frame around them.

pub mod assets;
pub mod chart;
pub mod frame;
pub mod highlight;
pub mod line;
pub mod markup;
pub mod outline;
pub mod output;
pub mod palette;
pub mod picture;
pub mod plain;
pub mod sheet;
pub mod source;
pub mod source_pane;
pub mod stage;
pub mod stepper;
pub mod tree;
