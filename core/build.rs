//! Compiles the protocol without protoc.

use prost_types::DescriptorProto;
use prost_types::field_descriptor_proto::Type;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let mut descriptors = protox::compile(["monitor.proto", "engine.proto", "provider.proto"], ["proto"])?;
    descriptors.file.retain(|file| file.package() == "pulumirpc");
    descriptors.file.iter_mut().flat_map(|file| &mut file.message_type).for_each(keep_values_encoded);

    // The messages that carry values have no derived `Debug`, which would print secrets.
    let carriers: Vec<String> = (descriptors.file.iter().flat_map(|file| &file.message_type))
        .filter(|message| message.name() != "Parameterization")
        .filter(|message| message.field.iter().any(|field| field.r#type() == Type::Bytes))
        .map(|message| format!(".pulumirpc.{}", message.name()))
        .collect();
    let mut config = prost_build::Config::new();
    config.btree_map(["."]).bytes(["."]).disable_comments(["."]).skip_debug(&carriers);
    Ok(config.compile_fds(descriptors)?)
}

/// Retypes `Struct` and `Value` fields as bytes, which are the same on the wire. They are then encoded once,
/// in linear time, and decoded only when someone reads them.
fn keep_values_encoded(message: &mut DescriptorProto) {
    for field in &mut message.field {
        if matches!(field.type_name(), ".google.protobuf.Struct" | ".google.protobuf.Value") {
            field.set_type(Type::Bytes);
            field.type_name = None;
            field.proto3_optional = Some(true);
        }
    }
}
