import { Button, Group, Paper, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { answer, api, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";
import { FormButton } from "../shared/Form";
import { count } from "../shared/format";
import { inStudy, useStudy } from "../studies/studies";
import { ScreenButton } from "../worklist/Screen";
import { AssignSlides } from "./AssignSlides";
import { EditSlides } from "./EditSlides";

export const MOST_SELECTED = 500;

interface Props {
  slides: Schema<"Slide">[];
  isBin: boolean;
  total: number;
  onSelectAll: () => void;
  onClear: () => void;
}

export function SelectionBar({ slides, isBin, total, onSelectAll, onClear }: Props) {
  const study = useStudy();
  const request = { ...inStudy(study), body: { slides: slides.map(({ id }) => id) } };
  const some = count(slides.length, "slide");
  async function done(message: string) {
    notifications.show({ message });
    onClear();
    await refresh("slides");
  }
  const move = useMutation({
    mutationFn: () => api.POST(isBin ? "/api/studies/{study_id}/bin/restore" : "/api/studies/{study_id}/bin", request),
    onSuccess: () => done(isBin ? `Restored ${some}.` : `Moved ${some} to the bin, from which you can restore them.`),
  });
  const mayChange = slides.every(({ may_change }) => may_change);
  return (
    <Paper withBorder shadow="md" p="xs" pos="sticky" bottom={12} role="toolbar" aria-label="Selected slides">
      <Group gap="xs">
        <Text size="sm" fw={600}>
          {some} selected
        </Text>
        {slides.length < Math.min(total, MOST_SELECTED) && (
          <Button variant="subtle" onClick={onSelectAll}>
            Select {total > MOST_SELECTED ? `the first ${MOST_SELECTED}` : `all ${total}`}
          </Button>
        )}
        <Button variant="subtle" onClick={onClear} mr="auto">
          Clear
        </Button>
        {!mayChange && <Text size="sm">Only a slide's own center can change it.</Text>}
        {study.role === "admin" && !isBin && <AssignSlides slides={slides} />}
        {study.role === "admin" && !isBin && (
          <ScreenButton variant="default" which={request.body}>
            Screen
          </ScreenButton>
        )}
        {mayChange && !isBin && <EditSlides slides={slides} />}
        {mayChange && (
          <Button variant="default" loading={move.isPending} onClick={() => move.mutate()}>
            {isBin ? "Restore" : "Move to the bin"}
          </Button>
        )}
        {isBin && study.role === "admin" && (
          <FormButton
            title="Purge"
            submitLabel={`Purge ${some} for good`}
            button={{ color: "red" }}
            onSubmit={async () => {
              const { models } = await answer(api.POST("/api/studies/{study_id}/bin/purge", request));
              await done(
                `Purged ${some}.${models.length ? ` Models that learnt from them remain: ${models.join(", ")}.` : ""}`,
              );
            }}
          >
            <Text size="sm">
              This removes the uploaded files, thumbnails, pyramids, outlines and results of {some}, in every study. It
              cannot be undone. Files in your own archive folders are not touched.
            </Text>
          </FormButton>
        )}
      </Group>
    </Paper>
  );
}
