//! What an object weighs in a HotSpot JVM, to the byte.
