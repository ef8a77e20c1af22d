//! Compiles `proto/` into typed messages, typed method names and the descriptor that `mirror` walks.

use std::{env, error::Error, fs, path::PathBuf};

use prost_build::{Service, ServiceGenerator};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let mut services =
        fs::read_dir("proto/services")?.map(|file| Ok(file?.path())).collect::<std::io::Result<Vec<_>>>()?;
    services.sort();

    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_imports(true).include_source_info(true).open_files(services)?;

    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptor.bin"), compiler.encode_file_descriptor_set())?;
    prost_build::Config::new()
        .btree_map(["."])
        .disable_comments(["."])
        .service_generator(Box::new(Methods))
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}

/// Gives each service a module of `Method` constants, which tie a path to its request and reply types.
struct Methods;

impl ServiceGenerator for Methods {
    fn generate(&mut self, service: Service, code: &mut String) {
        let module = service.name.replace("Service", "_service").to_lowercase();
        code.push_str(&format!("pub mod {module} {{ use super::*; use crate::argocd::Method;\n"));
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
