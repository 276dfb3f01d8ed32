import { Alert, Button, Code, CopyButton, Group } from "@mantine/core";

/** A secret that the server will not tell again. */
export function ShownOnce({ title, secret }: { title: string; secret: string }) {
  return (
    <Alert mb="sm" title={title}>
      <Group>
        <Code>{secret}</Code>
        <CopyButton value={secret}>
          {({ copied, copy }) => (
            <Button size="xs" onClick={copy}>
              {copied ? "Copied" : "Copy"}
            </Button>
          )}
        </CopyButton>
      </Group>
    </Alert>
  );
}
