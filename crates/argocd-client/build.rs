//! Compiles `proto/` into typed messages, typed method names and the descriptor that `mirror` walks.

use std::{env, error::Error, fmt::Write, fs, path::PathBuf};

use prost::Message;
use prost_build::{Service, ServiceGenerator};
use protox::prost_reflect::{
    DescriptorPool, FieldDescriptor, FileDescriptor,
    prost_types::{DescriptorProto, FileDescriptorProto, FileDescriptorSet},
};

const PROTO: &str = "../../proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={PROTO}");
    let mut services =
        fs::read_dir(format!("{PROTO}/services"))?.map(|file| Ok(file?.path())).collect::<std::io::Result<Vec<_>>>()?;
    services.sort();

    let mut compiler = protox::Compiler::new([PROTO])?;
    compiler.include_imports(true).include_source_info(true).open_files(services)?;

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let pool = compiler.descriptor_pool();
    fs::write(out.join("descriptor.bin"), bare_descriptor(&pool).encode_to_vec())?;
    fs::write(out.join("notes.rs"), notes(&pool)?)?;
    prost_build::Config::new()
        .btree_map(["."])
        .disable_comments(["."])
        .include_file("wire.rs")
        .service_generator(Box::new(Methods))
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}

fn is_mirrored(file: &FileDescriptor) -> bool {
    file.name().starts_with("types/")
}

/// The mirrored types without their comments and options, which would cost megabytes of heap at run time.
fn bare_descriptor(pool: &DescriptorPool) -> FileDescriptorSet {
    // Maps are marked by a message option. Unless the pool declares this type, prost-reflect loads all of
    // `google/protobuf` to look it up.
    let options = FileDescriptorProto {
        name: Some("options.proto".into()),
        package: Some("google.protobuf".into()),
        message_type: vec![DescriptorProto { name: Some("MessageOptions".into()), ..Default::default() }],
        ..Default::default()
    };
    let types = pool.files().filter(is_mirrored).map(|file| {
        let mut file = file.file_descriptor_proto().clone();
        file.source_code_info = None;
        file.dependency.retain(|import| import != "mirror.proto");
        file.message_type.iter_mut().flat_map(|message| &mut message.field).for_each(|field| field.options = None);
        file
    });
    FileDescriptorSet { file: [options].into_iter().chain(types).collect() }
}

/// What `bare_descriptor` leaves out, as a static table: messages in order of name, their fields in order of number.
fn notes(pool: &DescriptorPool) -> Result<String, Box<dyn Error>> {
    let mut messages: Vec<_> =
        pool.files().filter(is_mirrored).flat_map(|file| Vec::from_iter(file.messages())).collect();
    messages.sort_by(|a, b| a.full_name().cmp(b.full_name()));

    let mut code = String::from("&[\n");
    for message in messages {
        let file = message.parent_file();
        let (name, description) = (message.full_name(), comment(&file, message.path()));
        writeln!(code, "MessageNotes {{ name: {name:?}, description: {description:?}, fields: &[")?;
        for field in message.fields() {
            writeln!(code, "{},", field_notes(&field, &comment(&file, field.path()))?)?;
        }
        code.push_str("] },\n");
    }
    Ok(code + "]")
}

fn field_notes(field: &FieldDescriptor, description: &str) -> Result<String, Box<dyn Error>> {
    let options = field.options();
    let option = |name| options.extensions().find(|(option, _)| option.full_name() == name).map(|(_, value)| value);
    let flag = |name| option(name).and_then(|value| value.as_bool()).unwrap_or_default();

    let key = field.json_name();
    let (presence, inline) = (flag("mirror.presence"), flag("mirror.inline"));
    let since = match option("mirror.since").and_then(|value| value.as_str()) {
        Some(release) => {
            let (major, minor) = release.split_once('.').ok_or("mirror.since must be MAJOR.MINOR")?;
            (major.parse::<u32>()?, minor.parse::<u32>()?)
        }
        None => (0, 0),
    };
    Ok(format!(
        "FieldNotes {{ key: {key:?}, presence: {presence}, inline: {inline}, since: {since:?}, description: {description:?} }}"
    ))
}

/// The comment above a declaration, on one line.
fn comment(file: &FileDescriptor, path: &[i32]) -> String {
    let mut locations = file.file_descriptor_proto().source_code_info.iter().flat_map(|info| &info.location);
    let text = locations.find(|location| location.path == path).map_or("", |location| location.leading_comments());
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Gives each service a module of `Method` constants, which tie a path to its request and reply types.
struct Methods;

impl ServiceGenerator for Methods {
    fn generate(&mut self, service: Service, code: &mut String) {
        let module = service.name.replace("Service", "_service").to_lowercase();
        code.push_str(&format!("pub mod {module} {{ use super::*; use crate::Method;\n"));
        for method in &service.methods {
            let [request, reply] =
                [&method.input_type, &method.output_type].map(|name| name.replace("super::", "super::super::"));
            let path = format!("/{}.{}/{}", service.package, service.proto_name, method.proto_name);
            let name = method.name.to_uppercase();
            code.push_str(&format!("pub const {name}: Method<{request}, {reply}> = Method::new({path:?});\n"));
        }
        code.push_str("}\n");
    }
}
