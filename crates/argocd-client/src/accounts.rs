//! Calls about local accounts and their tokens. An account needs no right to make them about itself.

use super::{
    Error, Right, Session,
    verdict::Verdict,
    wire::account::{Account, CreateTokenRequest, DeleteTokenRequest, GetAccountRequest, account_service as service},
};

fn right(action: &str, account: &str) -> Right {
    Right::new("accounts", action, account)
}

impl Session {
    /// The account with its tokens, or `None` if there is none.
    pub async fn find_account(&self, name: &str) -> Result<Option<Account>, Error> {
        let request = GetAccountRequest { name: name.to_owned() };
        match self.needing(right("get", name), self.client.call(service::GET_ACCOUNT, &request)).await {
            Err(error) if error.verdict() == Verdict::NotFound => Ok(None),
            reply => reply.map(Some),
        }
    }

    /// Returns the JWT, which Argo CD never shows again. It does not expire if `expires_in` is 0.
    pub async fn create_account_token(&self, account: &str, id: &str, expires_in: i64) -> Result<String, Error> {
        let request = CreateTokenRequest { name: account.to_owned(), expires_in, id: id.to_owned() };
        Ok(self.needing(right("update", account), self.client.call(service::CREATE_TOKEN, &request)).await?.token)
    }

    /// Revokes a token. One that has gone already is no error.
    pub async fn delete_account_token(&self, account: &str, id: &str) -> Result<(), Error> {
        let request = DeleteTokenRequest { name: account.to_owned(), id: id.to_owned() };
        self.removing(right("update", account), self.client.call(service::DELETE_TOKEN, &request)).await
    }
}
