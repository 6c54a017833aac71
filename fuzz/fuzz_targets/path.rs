//! A path that parses keeps its meaning when it is spelled again, and repairing never touches it.
#![no_main]

use ferrule_core::path::{PropertyPath, repair};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = PropertyPath::guess(text).spell();
    match PropertyPath::parse(text) {
        Ok(path) => {
            assert_eq!(repair(text), text);
            assert!(path.covers(&path));
            assert_eq!(PropertyPath::parse(&path.to_string()), Ok(path));
        }
        Err(_) => assert!(repair(text) == text || PropertyPath::parse(repair(text)).is_ok()),
    }
});
