import { Alert, Anchor, Button, Divider, PasswordInput, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { answer, api, type Schema } from "../api/client";
import { queryClient } from "../api/queryClient";
import { Form } from "../shared/Form";
import { Loaded } from "../shared/Loaded";
import { Door } from "./Door";
import { CodeInput, SetUpFields } from "./SecondFactor";
import { enter, signOut, useSession } from "./session";

const PROBLEMS: Record<string, string> = {
  provider: "Your hospital's sign-in did not succeed. Try again, or use your password.",
  account:
    "No account here is linked to that sign-in. Sign in with your password and link it under “Your account”, or ask your admin.",
};

function Forgotten({ sendsMail, onBack }: { sendsMail: boolean; onBack: () => void }) {
  const [isSent, setSent] = useState(false);
  return (
    <Door title="Forgotten password">
      <Stack>
        {!sendsMail && <Text size="sm">Ask your center's admin for a link with which to choose a new one.</Text>}
        {isSent && <Alert>If that account has an e-mail address, a link is on its way. It works for an hour.</Alert>}
        {sendsMail && !isSent && (
          <Form
            submitLabel="Send me a link"
            onSubmit={({ text }) =>
              api.POST("/api/password-reset", { body: { name: text("name") } }).then(() => setSent(true))
            }
          >
            <TextInput name="name" label="Username or e-mail" required autoFocus />
          </Form>
        )}
        <Anchor component="button" size="sm" onClick={onBack}>
          Back to signing in
        </Anchor>
      </Stack>
    </Door>
  );
}

function Steps({ session: { second_factor, providers, sends_mail } }: { session: Schema<"Session"> }) {
  const [query] = useSearchParams();
  const [hasForgotten, setForgotten] = useState(false);
  const problem = PROBLEMS[query.get("problem") ?? ""];
  const goOn = (session: Schema<"Session">) =>
    session.second_factor ? queryClient.setQueryData(["session"], session) : enter(query.get("next"));
  if (hasForgotten) return <Forgotten sendsMail={sends_mail} onBack={() => setForgotten(false)} />;
  if (second_factor)
    return (
      <Door key="code" title={second_factor === "code" ? "One more step" : "Your center requires a second factor"}>
        <Stack>
          <Form
            submitLabel="Sign in"
            onSubmit={({ text }) => answer(api.POST("/api/session/code", { body: { code: text("code") } })).then(goOn)}
          >
            {second_factor === "code" ? <CodeInput /> : <SetUpFields />}
          </Form>
          <Anchor component="button" size="sm" onClick={() => void signOut()}>
            Start again
          </Anchor>
          {second_factor === "code" && (
            <Text size="xs" c="gray.7">
              Lost your phone? Your center's admin can reset this.
            </Text>
          )}
        </Stack>
      </Door>
    );
  return (
    <Door title="Sign in">
      <Stack>
        {problem && <Alert color="red">{problem}</Alert>}
        {providers.map(({ id, name, path }) => (
          <Button
            key={id}
            variant="default"
            component="a"
            href={`${path}?${new URLSearchParams({ next: query.get("next") ?? "/" })}`}
          >
            With your account at {name}
          </Button>
        ))}
        {providers.length > 0 && <Divider label="or" />}
        <Form
          submitLabel="Sign in"
          onSubmit={({ text }) =>
            answer(api.POST("/api/session", { body: { username: text("username"), password: text("password") } })).then(
              goOn,
            )
          }
        >
          <TextInput name="username" label="Username" autoComplete="username" required withAsterisk={false} autoFocus />
          <PasswordInput
            name="password"
            label="Password"
            autoComplete="current-password"
            required
            withAsterisk={false}
          />
        </Form>
        <Anchor component="button" size="sm" onClick={() => setForgotten(true)}>
          I forgot my password
        </Anchor>
      </Stack>
    </Door>
  );
}

export function SignIn() {
  return <Loaded query={useSession()}>{(session) => <Steps session={session} />}</Loaded>;
}
