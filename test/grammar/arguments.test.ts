// SYNTAX TEST "source.ts"

const a = { arguments: '{"city": "Oslo"}', next: 7 };
//                       ^^^^^^ meta.embedded.arguments.json support.type.property-name.json
//                               ^^^^^^ meta.embedded.arguments.json string.quoted.double.json
//                                         ^^^^ meta.object-literal.key.ts - meta.embedded.arguments.json
//                                               ^ constant.numeric.decimal.ts

const b = { arguments: "{\"days\": 3}" };
//                                 ^ meta.embedded.arguments.json constant.numeric.json

const c = { arguments: `{"days": 4}` };
//                               ^ meta.embedded.arguments.json constant.numeric.json

const d = { arguments: `{"days": ${count}}` };
//                                 ^^^^^ variable.other.readwrite.ts - meta.embedded.arguments.json
