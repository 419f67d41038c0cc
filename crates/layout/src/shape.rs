//! A short notation for objects that have no class file: `{2*long,ref}`, `int[10][10]`, `String(17)`.
//!
//! ```text
//! shape  = base ("[" length "]")* "[]"*
//! base   = type | string | "{" (field ("," field)*)? "}"
//! field  = (count "*")? shape
//! string = "String(" length ("," coder)? ")" (".substring(" begin ("," end)? ")")*
//! ```

use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::{BasicType, Coder, MAX_LENGTH};

/// The most fields in one shape. A class file can declare no more.
const MAX_FIELDS: u32 = 65_535;

/// The most array dimensions, as in a class file, and the deepest nesting of braces.
const MAX_DEPTH: usize = 255;

/// The box of each of [`BasicType::PRIMITIVES`].
const BOXES: [&str; 8] = ["Boolean", "Character", "Float", "Double", "Byte", "Short", "Integer", "Long"];

/// A value, together with the objects that it alone refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A primitive, or a reference whose target is not counted.
    Value(BasicType),
    /// An instance with so many fields of each shape.
    Instance(Vec<(u32, Shape)>),
    /// An array of this length, whose elements all have one shape.
    Array(u32, Box<Shape>),
    /// A String and its array.
    String {
        /// Its characters.
        length: u32,
        /// The characters of the String that it was cut from, or `length` again.
        parent_length: u32,
        /// The narrowest encoding that holds it.
        coder: Coder,
    },
}

/// Text that is no shape.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadShape {
    /// Something else must come at a character, counted from 1.
    #[error("expected {expected} at character {column}")]
    #[expect(missing_docs, reason = "the message explains them")]
    Expected { expected: String, column: usize },
    /// A word that is not one of [`Shape::type_names`].
    #[error("`{0}` is not a type")]
    UnknownType(String),
    /// A type that needs more to be an object. The second part is the nearest shape.
    #[error("`{0}` alone has no size as an object; try `{1}`")]
    NoObject(String, String),
    /// A number is outside what Java allows.
    #[error("{what} is {found}, but must be from {min} to {max}")]
    #[expect(missing_docs, reason = "the message explains them")]
    OutOfRange { what: &'static str, found: String, min: u32, max: u32 },
    /// Arrays and objects nest too deeply.
    #[error("a shape has at most {MAX_DEPTH} array dimensions and {MAX_DEPTH} levels of braces")]
    TooDeep,
    /// There are too many fields.
    #[error("a shape has at most {MAX_FIELDS} fields")]
    TooManyFields,
}

impl Shape {
    /// The words that name a type.
    pub fn type_names() -> impl Iterator<Item = &'static str> {
        BasicType::PRIMITIVES.map(BasicType::name).into_iter().chain(["ref", "Object", "String"]).chain(BOXES)
    }

    /// What a field or an element of this shape holds.
    pub fn basic_type(&self) -> BasicType {
        if let Self::Value(ty) = self { *ty } else { BasicType::Reference }
    }
}

impl FromStr for Shape {
    type Err = BadShape;

    fn from_str(text: &str) -> Result<Self, BadShape> {
        let mut parser = Parser { text, rest: text.trim_start(), fields: 0, dimensions: 0 };
        let shape = parser.shape(0)?;
        if !parser.rest.is_empty() {
            return Err(parser.expected("the end"));
        }
        let Self::Value(ty) = shape else { return Ok(shape) };
        let name = text.trim().trim_start_matches("java.lang.");
        match BOXES.iter().position(|&boxed| boxed == name) {
            Some(index) => Ok(Self::Instance(vec![(1, Self::Value(BasicType::PRIMITIVES[index]))])),
            None if name == "Object" => Ok(Self::Instance(Vec::new())),
            None if name == "String" => Err(BadShape::NoObject(name.into(), "String(20)".into())),
            None if name.contains('[') => Err(BadShape::NoObject(name.into(), name.replacen('[', "[10", 1))),
            None => Err(BadShape::NoObject(name.into(), format!("{{{}}}", ty.name()))),
        }
    }
}

/// A recursive descent over `rest`, which never starts with white space.
struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    fields: u32,
    dimensions: usize,
}

impl<'a> Parser<'a> {
    fn shape(&mut self, depth: usize) -> Result<Shape, BadShape> {
        if depth > MAX_DEPTH {
            return Err(BadShape::TooDeep);
        }
        let mut element = if self.eat("{") { self.instance(depth)? } else { self.named()? };
        let (mut lengths, mut rows_are_null) = (Vec::new(), false);
        while self.eat("[") {
            rows_are_null |= self.rest.starts_with(']');
            if rows_are_null {
                element = Shape::Value(BasicType::Reference);
            } else {
                lengths.push(self.number("an array's length", 0..=MAX_LENGTH)?);
                self.dimensions += 1;
            }
            self.expect("]")?;
        }
        if self.dimensions > MAX_DEPTH {
            return Err(BadShape::TooDeep);
        }
        Ok(lengths.into_iter().rfold(element, |element, length| Shape::Array(length, element.into())))
    }

    fn instance(&mut self, depth: usize) -> Result<Shape, BadShape> {
        let mut fields = Vec::new();
        while !self.eat("}") {
            if !fields.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `}`"));
            }
            let mut count = 1;
            if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
                count = self.number("a count of fields", 0..=MAX_FIELDS)?;
                self.expect("*")?;
            }
            self.fields += count;
            if self.fields > MAX_FIELDS {
                return Err(BadShape::TooManyFields);
            }
            fields.push((count, self.shape(depth + 1)?));
        }
        Ok(Shape::Instance(fields))
    }

    fn named(&mut self) -> Result<Shape, BadShape> {
        match self.take_while(|c| c.is_alphanumeric() || ".$_".contains(c)).trim_start_matches("java.lang.") {
            "" => Err(self.expected("a type or `{`")),
            "String" if self.eat("(") => self.string(),
            name if Shape::type_names().any(|known| known == name) => {
                let primitive = BasicType::PRIMITIVES.into_iter().find(|ty| ty.name() == name);
                Ok(Shape::Value(primitive.unwrap_or(BasicType::Reference)))
            }
            name => Err(BadShape::UnknownType(name.to_owned())),
        }
    }

    fn string(&mut self) -> Result<Shape, BadShape> {
        let parent_length = self.number("a String's length", 0..=MAX_LENGTH)?;
        let mut coder = Coder::Latin1;
        if self.eat(",") && !self.eat("latin1") {
            self.expect("utf16")?;
            coder = Coder::Utf16;
        }
        self.expect(")")?;
        let mut length = parent_length;
        while self.eat(".") {
            self.expect("substring")?;
            self.expect("(")?;
            let begin = self.number("a substring's beginning", 0..=length)?;
            let end = if self.eat(",") { self.number("a substring's end", begin..=length)? } else { length };
            self.expect(")")?;
            length = end - begin;
        }
        Ok(Shape::String { length, parent_length, coder })
    }

    fn number(&mut self, what: &'static str, range: RangeInclusive<u32>) -> Result<u32, BadShape> {
        let found = self.take_while(|c| c.is_ascii_digit() || "_-".contains(c));
        if found.is_empty() {
            return Err(self.expected(what));
        }
        let number = found.replace('_', "").parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| BadShape::OutOfRange { what, found: found.into(), min: *range.start(), max: *range.end() })
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), BadShape> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, expected: &str) -> BadShape {
        let column = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        BadShape::Expected { expected: expected.to_owned(), column }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        text.parse::<Shape>().unwrap_err().to_string()
    }

    #[test]
    fn the_first_length_is_the_outer_array_s() {
        let rows = |element| Ok(Shape::Array(2, Box::new(element)));
        assert_eq!(" int [2] [1_000]".parse(), rows(Shape::Array(1000, Shape::Value(BasicType::Int).into())));
        assert_eq!("int[2][]".parse(), rows(Shape::Value(BasicType::Reference)));
    }

    #[test]
    fn an_error_says_where_or_what_is_allowed() {
        assert_eq!(error("{int long}"), "expected `,` or `}` at character 6");
        assert_eq!(error("String(4).substring(3,5)"), "a substring's end is 5, but must be from 3 to 4");
        assert_eq!(error("int[-1]"), "an array's length is -1, but must be from 0 to 2147483647");
        assert_eq!(error("int[]"), "`int[]` alone has no size as an object; try `int[10]`");
        assert_eq!(error("{40000*int,40000*byte}"), BadShape::TooManyFields.to_string());
        assert_eq!(error(&"{".repeat(100_000)), BadShape::TooDeep.to_string());
        assert_eq!(error(&format!("int{}", "[1]".repeat(256))), BadShape::TooDeep.to_string());
    }
}
