//! `heapfold size`

use heapfold_layout::{BadShape, Jvm, Shape};
use heapfold_model::names::nearest;
use heapfold_model::size::ShapeSize;
use heapfold_report::text::{shell_word, sizes};

use crate::failure::{Failure, Outcome, Status};
use crate::jvm_options::JvmOptions;
use crate::output::Format;

const SHAPES: &str = "\
Shapes (quote them for the shell):
  Object, Integer               an object with no fields, a box
  {2*long,3*int,boolean,ref}    an object with these fields
  int[10][10], ref[100]         arrays
  String(17), String(17,utf16)  a String of 17 characters
  String(21).substring(5,9)     with Java's arguments
  {long,String(12)}[1000]       shapes nest, and the deep size counts what is nested";

/// Show what an object, an array or a String weighs, on a default JDK 21 or any other JVM
#[derive(clap::Args)]
#[command(after_help = SHAPES)]
pub struct Size {
    #[arg(help = "What to weigh, as '{2*long,ref}', 'int[10][10]' or 'String(17)'")]
    shape: String,
    /// Add its size on the common JVMs
    #[arg(long)]
    compare: bool,
    #[command(flatten)]
    jvm: JvmOptions,
}

impl Size {
    pub fn run(self, format: Format) -> Outcome {
        let jvm = self.jvm.apply(Jvm::default())?;
        let shape = self.shape.parse().map_err(refuse)?;
        let mut size = ShapeSize::of(self.shape.trim(), &shape, jvm)
            .map_err(|error| Failure::usage(error).help("use smaller lengths or fewer dimensions"))?;
        if self.compare {
            size.compare(&shape);
        }
        format.print(&size, sizes::size)?;
        Ok(Status::Done)
    }
}

fn refuse(error: BadShape) -> Failure {
    Failure::usage(format_args!("cannot read the shape: {error}")).help(match &error {
        BadShape::UnknownType(name) => format!(
            "the nearest types are {}\na field of any class is `ref`; for a class's own fields, run `heapfold layout {}`",
            nearest(name, Shape::type_names()).join(", "),
            shell_word(name)
        ),
        _ => "shapes look like '{2*long,ref}', 'int[10][10]' and 'String(17,utf16)', in quotes for the shell".into(),
    })
}
