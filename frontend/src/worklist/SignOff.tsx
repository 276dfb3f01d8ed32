import { Badge, Button, Group, Radio, Stack, Text, Textarea } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { api, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";
import { FormButton } from "../shared/Form";
import { moment } from "../shared/format";
import { aboutResult } from "./findings";

export type Conclusion = Schema<"ConclusionEnum">;

export const CONCLUSIONS: Record<Conclusion, { label: string; color: string }> = {
  lesion: { label: "Lesion", color: "red" },
  no_lesion: { label: "No lesion", color: "blue" },
  unsure: { label: "Cannot say", color: "orange" },
};

export async function signOff(result: Schema<"Result">, conclusion: Conclusion, comment = "") {
  await api.POST("/api/results/{result_id}/sign-off", { ...aboutResult(result), body: { conclusion, comment } });
}

/** Who signed the slide off and how, or else a way to do so. */
export function SignOff({ result }: { result: Schema<"Result"> }) {
  const reopen = useMutation({
    mutationFn: () => api.DELETE("/api/results/{result_id}/sign-off", aboutResult(result)),
    onSettled: () => refresh("results", "worklist"),
  });
  const signed = result.sign_off;
  if (!signed)
    return (
      <FormButton
        title="Sign off"
        submitLabel="Sign off"
        button={{ size: "xs", variant: "default" }}
        onSubmit={async ({ text }) => {
          await signOff(result, text("conclusion") as Conclusion, text("comment"));
          await refresh("results", "worklist");
        }}
      >
        <Radio.Group name="conclusion" label="Your conclusion on this slide">
          <Group mt={6}>
            {Object.entries(CONCLUSIONS).map(([value, { label }]) => (
              <Radio key={value} value={value} label={label} required />
            ))}
          </Group>
        </Radio.Group>
        <Textarea name="comment" label="Comment" maxLength={2000} />
      </FormButton>
    );
  return (
    <Stack gap={2}>
      <Group gap={6}>
        <Badge color={CONCLUSIONS[signed.conclusion].color}>Signed off: {CONCLUSIONS[signed.conclusion].label}</Badge>
        <Button size="compact-xs" variant="subtle" onClick={() => reopen.mutate()}>
          Reopen
        </Button>
      </Group>
      <Text size="xs" c="gray.7">
        {signed.by}, {moment(signed.created_at)}
        {signed.comment && `: “${signed.comment}”`}
      </Text>
    </Stack>
  );
}
