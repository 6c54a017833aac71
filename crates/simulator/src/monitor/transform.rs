//! Running a program's transforms, through its callback server.

use std::sync::Arc;

use bytes::Bytes;
use ferrule_core::grpc::Client;
use ferrule_core::monitor;
use ferrule_core::value::{OutputValue, Value};
use ferrule_core::wire::{self, proto};
use prost::Message;

use super::goal::{Goal, Result, properties, refused};

/// A transform and the connection that reaches it.
pub struct Transform {
    pub client: Arc<Client>,
    pub token: String,
}

impl Transform {
    async fn run<R: Message + Default>(&self, request: impl Message) -> Result<R> {
        let request = Bytes::from(request.encode_to_vec());
        let call = proto::CallbackInvokeRequest { token: self.token.clone(), request };
        let reply = monitor::call(&*self.client, call).await;
        R::decode(reply.map_err(|status| refused(format_args!("a transform failed: {status}")))?.response)
            .map_err(refused)
    }
}

/// Runs the transforms on a resource. As in the engine, they see and can change the inputs' dependencies only if the
/// resource has transforms of its own.
pub async fn resource(goal: &mut Goal, transforms: &[Transform], has_own: bool) -> Result<()> {
    if has_own {
        for (key, sources) in std::mem::take(&mut goal.sources) {
            if let Some(input) = goal.inputs.get_mut(&key).filter(|_| !sources.is_empty()) {
                let (value, secret) = input.peel();
                let value = (*value != Value::Unknown).then(|| value.clone());
                let dependencies = sources.into_iter().collect();
                *input = Value::Output(Box::new(OutputValue { value, secret, dependencies }));
            }
        }
    }
    for transform in transforms {
        let request = proto::TransformRequest {
            r#type: goal.type_token.clone(),
            name: goal.name.clone(),
            custom: goal.custom,
            parent: goal.parent.clone(),
            properties: Some(wire::encode(&goal.inputs)),
            options: Some(goal.options.clone()),
        };
        let response: proto::TransformResponse = transform.run(request).await?;
        if response.properties.is_some() {
            goal.inputs = properties(response.properties.as_ref())?;
        }
        if let Some(options) = response.options {
            goal.options = options;
        }
    }
    goal.flatten_outputs();
    Ok(())
}

pub async fn invoke(
    mut request: proto::ResourceInvokeRequest,
    transforms: &[Transform],
) -> Result<proto::ResourceInvokeRequest> {
    let mut options = Some(proto::TransformInvokeOptions {
        provider: request.provider.clone(),
        version: request.version.clone(),
        plugin_download_url: request.plugin_download_url.clone(),
        ..Default::default()
    });
    for transform in transforms {
        let (token, args) = (request.tok.clone(), request.args.clone());
        let call = proto::TransformInvokeRequest { token, args, options: options.clone() };
        let response: proto::TransformInvokeResponse = transform.run(call).await?;
        request.args = response.args.or(request.args);
        options = response.options.or(options);
    }
    Ok(request)
}
