import { Alert, Badge, Button, Code, Group, Paper, Progress, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "react-router";

import { answer, api, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";
import { duration, moment } from "../shared/format";
import { Loaded } from "../shared/Loaded";
import { LossPlot } from "../shared/Plot";
import { useStudy } from "../studies/studies";
import { isUnfinished } from "./jobs";

type Job = Schema<"Job">;

const STATES: Record<Job["state"], { label: string; color: string }> = {
  queued: { label: "Waiting for a worker", color: "gray" },
  running: { label: "Running", color: "indigo" },
  paused: { label: "Paused", color: "orange" },
  succeeded: { label: "Done", color: "teal" },
  failed: { label: "Failed", color: "red" },
  cancelled: { label: "Cancelled", color: "gray" },
};

const about = (job: Job) => ({ params: { path: { job_id: job.id } } });

function Log({ job }: { job: Job }) {
  const log = useQuery({
    queryKey: ["log", job.id],
    queryFn: () => answer(api.GET("/api/jobs/{job_id}/log", about(job))),
    refetchInterval: isUnfinished(job) && 1500,
  });
  return (
    <Loaded query={log}>
      {(lines) => (
        <Code block mah={260} role="log" tabIndex={0}>
          {lines.map(({ at, message }) => `${new Date(at).toLocaleTimeString()}  ${message}`).join("\n") ||
            "Nothing yet."}
        </Code>
      )}
    </Loaded>
  );
}

export function JobCard({ job, children }: { job: Job; children?: ReactNode }) {
  const study = useStudy();
  const [showsLog, { toggle }] = useDisclosure();
  const control = useMutation({
    mutationFn: (how: "cancel" | "pause" | "resume" | "retry") => api.POST(`/api/jobs/{job_id}/${how}`, about(job)),
    onSettled: () => refresh("jobs"),
  });
  const made = (job.result as { model?: number } | null)?.model;
  const took = job.started_at && job.finished_at && (Date.parse(job.finished_at) - Date.parse(job.started_at)) / 1000;
  return (
    <Paper component="article" aria-label={job.title} withBorder p="sm">
      <Stack gap="xs">
        <Group gap="sm">
          <Text fw={600}>{job.title}</Text>
          <Badge color={STATES[job.state].color}>{STATES[job.state].label}</Badge>
          <Text size="sm" c="gray.7" mr="auto">
            {job.created_by ?? "Command line"} · {moment(job.created_at)}
            {took ? ` · took ${duration(took)}` : ""}
          </Text>
          {job.kind === "screen" && job.state === "succeeded" && (
            <Button size="xs" variant="light" component={Link} to={`/studies/${study.id}/worklist`}>
              See the results
            </Button>
          )}
          {made && (
            <Button size="xs" variant="light" component={Link} to={`/studies/${study.id}/models/${made}`}>
              See model {made}
            </Button>
          )}
          {job.kind === "screen" && isUnfinished(job) && (
            <Button
              size="xs"
              variant="default"
              onClick={() => control.mutate(job.state === "paused" ? "resume" : "pause")}
            >
              {job.state === "paused" ? "Resume" : "Pause"}
            </Button>
          )}
          {job.kind === "screen" && (job.error || job.state === "cancelled") && (
            <Button size="xs" variant="default" onClick={() => control.mutate("retry")}>
              {job.error ? "Retry those that failed" : "Go on"}
            </Button>
          )}
          <Button size="xs" variant="default" onClick={toggle} aria-expanded={showsLog}>
            Log
          </Button>
          {isUnfinished(job) && (
            <Button
              size="xs"
              variant="default"
              onClick={() => confirm(`Cancel “${job.title}”?`) && control.mutate("cancel")}
            >
              Cancel
            </Button>
          )}
        </Group>
        {(job.state === "running" || job.state === "paused") && (
          <>
            <Progress value={job.progress * 100} aria-label="Progress" transitionDuration={1000} />
            <Text size="sm">
              {Math.floor(job.progress * 100)}% · {job.step || "Starting"}
              {job.seconds_left !== null && ` · about ${duration(job.seconds_left)} left`}
            </Text>
          </>
        )}
        {job.state === "running" && job.curve.length > 1 && <LossPlot curve={job.curve} />}
        {job.lacks_worker && (
          <Alert color="orange" p="xs">
            No worker that can take this job is running. It waits until the server's operator starts one.
          </Alert>
        )}
        {job.error && <Alert color="red">{job.error}</Alert>}
        {showsLog && <Log job={job} />}
        {children}
      </Stack>
    </Paper>
  );
}
