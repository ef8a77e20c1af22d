//! Whether a list is all there is.

use super::{
    Error, Session,
    wire::account::{CanIRequest, account_service},
};

impl Session {
    /// Whether the policy grants `get` on a whole pattern, such as `team/*`. Lists leave out the rest without a word.
    pub async fn may_read_all(&self, resource: &str, pattern: &str) -> Result<bool, Error> {
        let request = CanIRequest { resource: resource.into(), action: "get".into(), subresource: pattern.into() };
        Ok(self.client.call(account_service::CAN_I, &request).await?.value == "yes")
    }
}
