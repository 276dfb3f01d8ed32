import { Button, Switch, type ButtonProps } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { answer, api, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";
import { inStudy, useStudy } from "../studies/studies";

/** Screens the slides that a filter finds, each with its center's active model. */
export function ScreenButton({
  which,
  ...button
}: ButtonProps & { which: Schema<"ScreenWhichRequest">; children: ReactNode }) {
  const study = useStudy();
  const start = useMutation({
    mutationFn: () => answer(api.POST("/api/studies/{study_id}/models/screenings", { ...inStudy(study), body: which })),
    async onSuccess(jobs) {
      notifications.show({
        message: `Started: ${jobs.map(({ title }) => title).join("; ")}. Results appear in the worklist.`,
      });
      await refresh("jobs");
    },
  });
  return <Button {...button} loading={start.isPending} onClick={() => start.mutate()} />;
}

export function ScreenArrivals() {
  const study = useStudy();
  const set = useMutation({
    mutationFn: (screens_arrivals: boolean) =>
      api.PUT("/api/studies/{study_id}/models/arrivals", { ...inStudy(study), body: { screens_arrivals } }),
    onSettled: () => refresh("studies"),
  });
  return (
    <Switch
      label="Screen new slides as they arrive"
      checked={set.isPending ? set.variables : study.screens_arrivals}
      onChange={({ target }) => set.mutate(target.checked)}
    />
  );
}
