import { Badge } from "@mantine/core";

import type { Schema } from "../api/client";

const CALLS: Record<Schema<"CallEnum">, { label: string; color: string }> = {
  positive: { label: "Positive", color: "red" },
  negative: { label: "Negative", color: "blue" },
  none: { label: "No call", color: "gray" },
  unassessable: { label: "Could not assess", color: "orange" },
};

export function CallBadge({ result, size }: { result: Schema<"Result">; size?: string }) {
  const { label, color } = CALLS[result.call];
  return (
    <Badge color={color} size={size}>
      {label}
      {result.score !== null && ` · ${result.score.toFixed(2)}`}
    </Badge>
  );
}

/** The call, and what should make one trust it less. */
export function ResultBadges({ result }: { result: Schema<"Result"> }) {
  return (
    <>
      <CallBadge result={result} />
      {result.fit !== "labels" && <Badge color="gray">Not calibrated</Badge>}
      {result.is_unfamiliar && <Badge color="orange">Unlike training</Badge>}
    </>
  );
}
