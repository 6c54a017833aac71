//! The fields of the language protocol that the host uses.

use std::collections::BTreeMap;

use ferrule_core::wire;
use prost::Message;

#[derive(Message)]
pub struct ProgramInfo {
    #[prost(string, tag = "1")]
    pub root_directory: String,
    #[prost(string, tag = "2")]
    pub program_directory: String,
    #[prost(string, tag = "3")]
    pub entry_point: String,
    /// An encoded `Struct`.
    #[prost(bytes = "vec", tag = "4")]
    pub options: Vec<u8>,
}

impl ProgramInfo {
    /// The engine encodes the options in any order.
    pub fn is_same(&self, other: &Self) -> bool {
        [&self.root_directory, &self.program_directory, &self.entry_point]
            == [&other.root_directory, &other.program_directory, &other.entry_point]
            && wire::decode(&self.options).ok() == wire::decode(&other.options).ok()
    }
}

#[derive(Message)]
pub struct PackagesRequest {
    #[prost(message, optional, tag = "1")]
    pub info: Option<ProgramInfo>,
}

#[derive(Message)]
pub struct PackagesResponse {
    #[prost(message, repeated, tag = "1")]
    pub packages: Vec<Package>,
}

#[derive(PartialEq, Message)]
pub struct Package {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub kind: String,
    #[prost(string, tag = "3")]
    pub version: String,
    #[prost(string, tag = "4")]
    pub server: String,
    #[prost(message, optional, tag = "6")]
    pub parameterization: Option<Parameterization>,
    #[prost(message, optional, tag = "7")]
    pub extension: Option<Parameterization>,
}

#[derive(PartialEq, Message)]
pub struct Parameterization {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub version: String,
    #[prost(bytes = "vec", tag = "3")]
    pub value: Vec<u8>,
}

/// It has no `Debug`, since configuration holds secrets.
#[derive(Message)]
#[prost(skip_debug)]
pub struct RunRequest {
    #[prost(string, tag = "1")]
    pub project: String,
    #[prost(string, tag = "2")]
    pub stack: String,
    #[prost(string, tag = "3")]
    pub pwd: String,
    #[prost(string, repeated, tag = "5")]
    pub args: Vec<String>,
    #[prost(btree_map = "string, string", tag = "6")]
    pub config: BTreeMap<String, String>,
    #[prost(bool, tag = "7")]
    pub dry_run: bool,
    #[prost(int32, tag = "8")]
    pub parallel: i32,
    #[prost(string, tag = "9")]
    pub monitor_address: String,
    #[prost(string, repeated, tag = "11")]
    pub config_secret_keys: Vec<String>,
    #[prost(string, tag = "12")]
    pub organization: String,
    #[prost(message, optional, tag = "14")]
    pub info: Option<ProgramInfo>,
    #[prost(bool, tag = "16")]
    pub attach_debugger: bool,
}

#[derive(Message)]
pub struct RunResponse {
    #[prost(string, tag = "1")]
    pub error: String,
    /// The program has failed, and has already said why.
    #[prost(bool, tag = "2")]
    pub bail: bool,
}

#[derive(Message)]
pub struct VersionRequest {
    #[prost(string, tag = "1")]
    pub range: String,
}
