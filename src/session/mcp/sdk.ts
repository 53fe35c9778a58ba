export type Sdk = Awaited<ReturnType<typeof loadSdk>>;

/** The SDK is large, and most sessions have no use for it. */
export async function loadSdk() {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { getDefaultEnvironment } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { ReadBuffer } = await import("@modelcontextprotocol/sdk/shared/stdio.js");
  const { ErrorCode, ResultSchema, ToolListChangedNotificationSchema } =
    await import("@modelcontextprotocol/sdk/types.js");
  return { Client, getDefaultEnvironment, ReadBuffer, ErrorCode, ResultSchema, ToolListChangedNotificationSchema };
}
