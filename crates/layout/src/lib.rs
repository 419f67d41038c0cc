//! What an object weighs in a HotSpot JVM, to the byte.
//!
//! Everything here is a pure function of a class and a [`Jvm`]. Arrays, mirrors and stack chunks are
//! methods of [`Jvm`]; an instance is packed one class at a time, from `Object` down, by [`Packing`].
//!
//! ```
//! use heapfold_layout::{BasicType, Field, Jvm, Packing};
//!
//! let jvm = Jvm::default();
//! let fields = [Field::new("id", BasicType::Long), Field::new("name", BasicType::Reference)];
//! let product = Packing::object(jvm).extend("com.shop.Product", &fields);
//! assert_eq!(product.offsets, [16, 12]);
//! assert_eq!(product.packing.instance_bytes(), 24);
//! assert_eq!(jvm.array_bytes(BasicType::Byte, 7), 24);
//! ```

mod basic_type;
mod change;
mod class;
mod contended;
mod describe;
mod injected;
mod jvm;
mod packing;
mod release;
mod shape;
mod string;

pub use basic_type::{BasicType, Field};
pub use change::{ImpossibleJvm, JvmChange};
pub use class::{Class, DeclaredField};
pub use contended::{CONTENDED_PADDING, Contended};
pub use jvm::{Jvm, MAX_LENGTH};
pub use packing::{Packed, Packing};
pub use release::{BadRelease, Release};
pub use shape::{BadShape, Shape};
pub use string::{Coder, STRING_CLASS};
