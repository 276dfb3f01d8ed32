import { Alert, Group, Progress, SimpleGrid, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { answer, api, type Schema } from "../api/client";
import { Audit } from "../centers/Audit";
import { duration, size } from "../shared/format";
import { Loaded } from "../shared/Loaded";
import { Section } from "../shared/Section";
import { Page } from "../shell/Page";

const FAULTS: Record<string, string> = {
  database: "The database does not answer.",
  storage: "The storage folder is full, or cannot be written.",
  broker: "The broker does not answer, so new jobs wait.",
};

function problemsOf({ checks, has_sweeper, queues }: Schema<"Status">) {
  return [
    ...Object.entries(checks).flatMap(([name, passes]) => (passes ? [] : (FAULTS[name] ?? name))),
    ...(has_sweeper ? [] : ["No sweeper runs, so lost jobs are not taken up again. Start “lamina sweep”."]),
    ...queues.flatMap(({ name, workers }) =>
      workers ? [] : `No worker serves the queue “${name}”. Start “lamina worker --queues ${name}”.`,
    ),
  ];
}

function Overview({ status }: { status: Schema<"Status"> }) {
  const [problems, { disk }] = [problemsOf(status), status];
  return (
    <>
      {problems.length === 0 && <Alert color="teal">All is running, on {status.database}.</Alert>}
      {problems.map((problem) => (
        <Alert key={problem} color="red">
          {problem}
        </Alert>
      ))}
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        <Section title="Queues">
          <Table
            data={{
              head: ["Queue", "Workers", "Running", "Waiting", "Longest wait"],
              body: status.queues.map(({ name, workers, running, waiting, longest_wait_seconds }) => [
                name,
                workers,
                running,
                waiting.toLocaleString("en"),
                waiting ? duration(longest_wait_seconds) : "–",
              ]),
            }}
          />
        </Section>
        <Section title="Workers">
          <Table
            data={{
              head: ["Machine and process", "Queues", "GPU", "Doing"],
              body: status.workers.map(({ name, queues, gpu, job }) => [
                name,
                queues.join(", "),
                gpu ? `${gpu.name}, ${gpu.used_mb} of ${gpu.total_mb} MB` : "None",
                job ?? "Nothing",
              ]),
            }}
          />
        </Section>
      </SimpleGrid>
      <Section title="Disk">
        <Group>
          <Progress flex={1} size="lg" aria-label="Disk used" value={100 * (1 - disk.free_bytes / disk.total_bytes)} />
          <Text size="sm">
            {size(disk.free_bytes)} free of {size(disk.total_bytes)}
          </Text>
        </Group>
      </Section>
    </>
  );
}

export function Status() {
  const status = useQuery({
    queryKey: ["status"],
    queryFn: () => answer(api.GET("/api/status")),
    refetchInterval: 5000,
  });
  return (
    <Page title="Server">
      {status.isRefetchError && <Alert color="red">{status.error.message} What follows is out of date.</Alert>}
      <Loaded query={status}>{(found) => <Overview status={found} />}</Loaded>
      {status.data && <Audit />}
    </Page>
  );
}
