// A module of its own, so that the library is only evaluated once a document needs the server.
export { LanguageClient, TransportKind } from "vscode-languageclient/node";
