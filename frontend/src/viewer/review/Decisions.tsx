import { Badge, Button, Group, Modal, Text, Textarea } from "@mantine/core";
import { useState } from "react";
import { STATES } from "../../annotations/states";
import type { Annotation } from "../../annotations/workbench";
import { Form } from "../../shared/Form";
import { useStudy } from "../../studies/studies";
import { useBench, type Decision } from "../outlines/bench";
import { useKeys } from "../useKeys";

export function StateBadge({ item }: { item: Annotation }) {
  const needed = useStudy().review_rules.approvals_needed;
  if (item.is_tied) return <Badge color="red">Reviewers disagree</Badge>;
  if (item.votes) return <Badge color="yellow">{`${item.votes} of ${needed} reviews`}</Badge>;
  if (item.is_correction && item.state !== "changes_requested" && STATES[item.state].waits)
    return <Badge color="orange">A reviewer's correction</Badge>;
  return <Badge color={STATES[item.state].color}>{STATES[item.state].label}</Badge>;
}

export function AskForChanges({ items, onClose }: { items: Annotation[]; onClose: (isAsked: boolean) => void }) {
  const { deciding } = useBench();
  return (
    <Modal opened onClose={() => onClose(false)} title="Ask for changes">
      <Form
        submitLabel="Ask"
        onSubmit={({ text }) =>
          deciding.mutateAsync([items, "request_changes", text("comment")]).then(() => onClose(true))
        }
      >
        <Textarea
          name="comment"
          label="What should change"
          required
          data-autofocus
          rows={3}
          onKeyDown={submitOnEnter}
        />
      </Form>
    </Modal>
  );
}

export function submitOnEnter(event: React.KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

/** The decisions that the server says are open to this person. */
export function DecisionButtons({
  items,
  hasKeys,
  onDecided,
}: {
  items: Annotation[];
  hasKeys?: boolean;
  onDecided?: () => void;
}) {
  const { deciding, isReviewer, setTool } = useBench();
  const [isAsking, setAsking] = useState(false);
  const isOpen = (action: Decision) => items.every(({ actions }) => actions.includes(action));
  function decide(action: Decision) {
    const isRepeated = deciding.isPending && deciding.variables[0][0]?.key === items[0]?.key;
    if (!isOpen(action) || isRepeated) return;
    setTool("select");
    if (action === "request_changes") setAsking(true);
    else deciding.mutate([items, action], { onSuccess: onDecided });
  }
  useKeys(
    hasKeys
      ? [
          ["A", () => decide("approve")],
          ["R", () => decide("reject")],
          ["Y", () => decide("request_changes")],
        ]
      : [],
  );
  const button = (action: Decision, label: string, look: object) =>
    isOpen(action) && (
      <Button size="compact-xs" {...look} onClick={() => decide(action)}>
        {label}
      </Button>
    );
  return (
    <Group gap={4}>
      {button("approve", isReviewer ? "Approve" : "Accept", { color: "teal.9" })}
      {button("reject", "Reject", { variant: "default" })}
      {button("request_changes", "Ask for changes", { variant: "default" })}
      {isOpen("reject") && !isOpen("approve") && (
        <Text size="xs">This version is yours, so someone else approves it.</Text>
      )}
      {isAsking && (
        <AskForChanges
          items={items}
          onClose={(isAsked) => {
            setAsking(false);
            if (isAsked) onDecided?.();
          }}
        />
      )}
    </Group>
  );
}
