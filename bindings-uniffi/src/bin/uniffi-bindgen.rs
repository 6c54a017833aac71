//! `uniffi-bindgen LIBRARY CONFIG FOLDER` writes the Kotlin side of a built library.

use uniffi::{GenerateOptions, TargetLanguage};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [library, config, folder] = &Vec::from_iter(std::env::args().skip(1))[..] else {
        return Err("usage: uniffi-bindgen LIBRARY CONFIG FOLDER".into());
    };
    Ok(uniffi::generate(GenerateOptions {
        languages: vec![TargetLanguage::Kotlin],
        source: library.into(),
        config_override: Some(config.into()),
        out_dir: folder.into(),
        ..GenerateOptions::default()
    })?)
}
