//! The findings of `heapfold size`.

use heapfold_layout::{BasicType, Class, Coder, Field, Jvm, Release, STRING_CLASS, Shape};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::picture::{JvmInfo, Picture};

/// What a shape weighs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ShapeSize {
    /// The shape, as it was written.
    pub shape: String,
    /// The JVM.
    pub jvm: JvmInfo,
    /// The outermost object alone.
    pub shallow_bytes: u64,
    /// That object and all that it refers to.
    pub deep_bytes: u64,
    /// The objects that add up to `deep_bytes`, the outermost first.
    pub objects: Vec<Objects>,
    /// The same shape on the common JVMs that can hold it, with `--compare`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub comparison: Vec<SizeElsewhere>,
}

/// Objects of one layout.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Objects {
    /// What they are: `object`, `String` or an array such as `int[10]`.
    pub name: String,
    /// How many there are.
    pub count: u64,
    /// One of them.
    #[serde(flatten)]
    pub picture: Picture,
}

/// What a shape weighs on another JVM.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SizeElsewhere {
    /// The JVM.
    pub jvm: JvmInfo,
    /// The outermost object alone.
    pub shallow_bytes: u64,
    /// That object and all that it refers to.
    pub deep_bytes: u64,
}

/// More than a JVM can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooLarge {
    /// The bytes do not fit a signed 64-bit number.
    #[error("the size overflows: it must be under 8 EiB")]
    Overflow,
    /// A String has more characters than this limit.
    #[error("such a String holds at most {0} characters")]
    String(u32),
}

/// The bytes of `count` objects.
pub(crate) fn total_bytes(count: u128, bytes: u64) -> Result<u64, TooLarge> {
    let total = count.checked_mul(bytes.into()).and_then(|total| i64::try_from(total).ok());
    total.map(i64::cast_unsigned).ok_or(TooLarge::Overflow)
}

/// Checks that `jvm` can hold a String this long.
pub(crate) fn check_string_length(length: u32, coder: Coder, jvm: Jvm) -> Result<(), TooLarge> {
    let limit = jvm.max_string_length(coder);
    if length <= limit { Ok(()) } else { Err(TooLarge::String(limit)) }
}

impl ShapeSize {
    /// Weighs `shape`, which was written as `text`.
    pub fn of(text: &str, shape: &Shape, jvm: Jvm) -> Result<Self, TooLarge> {
        let mut scales = Scales { jvm, objects: Vec::new(), bytes: 0 };
        scales.add_shape(shape, 1)?;
        let Scales { objects, bytes: deep_bytes, .. } = scales;
        let shallow_bytes = objects.first().map_or(0, |outermost| outermost.picture.bytes);
        Ok(Self { shape: text.into(), jvm: jvm.into(), shallow_bytes, deep_bytes, objects, comparison: Vec::new() })
    }

    /// Adds what `shape` weighs on the common JVMs.
    pub fn compare(&mut self, shape: &Shape) {
        let sizes = common_jvms().into_iter().filter_map(|jvm| Self::of("", shape, jvm).ok());
        let brief = |Self { jvm, shallow_bytes, deep_bytes, .. }| SizeElsewhere { jvm, shallow_bytes, deep_bytes };
        self.comparison = sizes.map(brief).collect();
    }
}

fn common_jvms() -> [Jvm; 8] {
    let jdk = |feature| Jvm::standard(Release::latest(feature));
    [
        Jvm { word: 4, header: 8, ..jdk(6) },
        jdk(8),
        Jvm { header: 16, reference: 8, ..jdk(8) },
        jdk(21),
        Jvm { reference: 8, ..jdk(21) },
        Jvm { alignment: 16, ..jdk(21) },
        Jvm { header: 8, ..jdk(25) },
        Jvm { header: 8, reference: 8, ..jdk(25) },
    ]
}

/// Adds up the objects of a shape.
struct Scales {
    jvm: Jvm,
    objects: Vec<Objects>,
    bytes: u64,
}

impl Scales {
    fn add_shape(&mut self, shape: &Shape, count: u128) -> Result<(), TooLarge> {
        let jvm = self.jvm;
        match *shape {
            _ if count == 0 => Ok(()),
            Shape::Value(_) => Ok(()),
            Shape::Instance(ref fields) => {
                let repeat = |(times, field): &(u32, Shape)| vec![Field::new("", field.basic_type()); *times as usize];
                self.add_instance("object", "", &fields.iter().flat_map(repeat).collect::<Vec<_>>(), count)?;
                fields.iter().try_for_each(|(times, field)| self.add_shape(field, count * u128::from(*times)))
            }
            Shape::Array(length, ref element) => {
                self.add_array(element.basic_type(), length, count)?;
                self.add_shape(element, count * u128::from(length))
            }
            Shape::String { length, parent_length, coder } => {
                check_string_length(parent_length, coder, jvm)?;
                let characters = if jvm.substrings_share_arrays() { parent_length } else { length };
                self.add_instance("String", STRING_CLASS, &jvm.string_fields(), count)?;
                self.add_array(jvm.string_element(), jvm.string_array_length(characters, coder), count)
            }
        }
    }

    fn add_instance(&mut self, name: &str, class: &str, fields: &[Field], count: u128) -> Result<(), TooLarge> {
        let class = Class::with_fields(class, fields, self.jvm.release.feature);
        self.add(name.to_owned(), Picture::instance(&[class], self.jvm), count)
    }

    fn add_array(&mut self, element: BasicType, length: u32, count: u128) -> Result<(), TooLarge> {
        self.add(format!("{}[{length}]", element.name()), Picture::array(element, length, self.jvm), count)
    }

    fn add(&mut self, name: String, picture: Picture, count: u128) -> Result<(), TooLarge> {
        self.bytes = total_bytes(1, self.bytes + total_bytes(count, picture.bytes)?)?;
        self.objects.push(Objects { name, count: count as u64, picture });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SHAPES: [&str; 3] = ["{2*long,3*int,{ref}[4]}", "String(21,utf16).substring(5,9)[7]", "int[99999][99999][]"];

    #[test]
    fn a_shape_cut_inside_brackets_is_refused() {
        for cut in SHAPES.iter().flat_map(|text| (0..text.len()).map(|length| &text[..length])) {
            let is_open = cut.matches(['{', '(', '[']).count() > cut.matches(['}', ')', ']']).count();
            assert!(cut.parse::<Shape>().is_err() || !is_open, "{cut}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_mutated_shape_is_refused_or_adds_up(
            text in prop::sample::select(&SHAPES[..]),
            edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize, r"[]\[{}(),*.é -]?|[0-9]{1,11}|\[[0-9]{9}]"), 1..4),
            jvm in prop::sample::select(common_jvms().to_vec()),
        ) {
            let mut text = text.to_owned();
            for (at, removed, added) in edits {
                let start = text.floor_char_boundary(at.index(text.len()));
                text.replace_range(start..text.floor_char_boundary(start + removed), &added);
            }
            let size = text.parse().ok().and_then(|shape| ShapeSize::of(&text, &shape, jvm).ok());
            for Objects { picture, .. } in size.iter().flat_map(|size| &size.objects) {
                let end = picture.parts.iter().try_fold(0, |end, part| (part.offset == end).then(|| end + part.bytes));
                prop_assert_eq!(end, Some(picture.bytes));
            }
        }
    }
}
