import { Code, Image, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import { Loaded } from "../shared/Loaded";

export function CodeInput() {
  return (
    <TextInput
      name="code"
      label="The code from your authenticator app"
      inputMode="numeric"
      autoComplete="one-time-code"
      required
      withAsterisk={false}
      autoFocus
      data-autofocus
    />
  );
}

/** The key to scan, and the first code. */
export function SetUpFields() {
  const offered = useQuery({
    queryKey: ["offered key"],
    queryFn: () => answer(api.GET("/api/session/code")),
    gcTime: 0,
  });
  return (
    <Loaded query={offered}>
      {({ key, qr_code }) => (
        <>
          <Text size="sm">Scan this with an authenticator app on your phone, or type the key into it.</Text>
          <Image src={qr_code} alt="The key as a QR code" w={190} mx="auto" />
          <Code ta="center" aria-label="Key">
            {key}
          </Code>
          <CodeInput />
        </>
      )}
    </Loaded>
  );
}
