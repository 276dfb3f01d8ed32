import { Anchor, Badge, Chip, Group, Table } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import { answer, api, type Schema } from "../api/client";
import { queryClient, refresh } from "../api/queryClient";
import { JobCard } from "../jobs/JobCard";
import { isUnfinished } from "../jobs/jobs";
import { Pages } from "../shared/Pages";
import { inStudy, useStudy } from "../studies/studies";

type Outcome = Schema<"FileOutcome">;

const PAGE_SIZE = 20;
const COLOURS: Record<Outcome, string> = {
  failed: "red",
  added: "teal",
  updated: "teal",
  duplicate: "gray",
  unchanged: "gray",
  skipped: "gray",
};
const OUTCOMES = Object.keys(COLOURS) as Outcome[];

function Report({ batch: { id, job }, isLatest }: { batch: Schema<"Import">; isLatest: boolean }) {
  const study = useStudy();
  const [{ outcome, page, isOpen }, setShown] = useState<{ outcome?: Outcome; page: number; isOpen?: boolean }>({
    page: 1,
  });
  const isShown = isOpen ?? isLatest;
  const files = useQuery({
    queryKey: ["report", id, job.state, outcome, page],
    queryFn: () =>
      answer(
        api.GET("/api/imports/{import_id}/files", {
          params: { path: { import_id: id }, query: { outcome, page, page_size: PAGE_SIZE } },
        }),
      ),
    enabled: isShown,
    refetchInterval: isUnfinished(job) && 1500,
    placeholderData: keepPreviousData,
  }).data;
  const counts = (job.result ?? {}) as Partial<Record<Outcome, number>>;
  const chip = (label: string, value?: Outcome) => (
    <Chip
      key={label}
      size="xs"
      color={value && COLOURS[value]}
      checked={isShown && outcome === value}
      onChange={(isOpen) => setShown({ outcome: value, page: 1, isOpen })}
    >
      {label}
    </Chip>
  );
  return (
    <JobCard job={job}>
      <Group gap={6}>
        {chip("All files")}
        {OUTCOMES.map((kind) => (counts[kind] ? chip(`${counts[kind]} ${kind}`, kind) : null))}
      </Group>
      {isShown && files && files.count > 0 && (
        <>
          <Table
            verticalSpacing={3}
            data={{
              body: files.results.map(({ file, outcome, message, slide, slide_name }) => [
                <Badge color={COLOURS[outcome]} miw="max-content">
                  {outcome}
                </Badge>,
                file,
                slide && (
                  <Anchor
                    size="sm"
                    component={Link}
                    to={`/studies/${study.id}/slides/${slide}`}
                    style={{ whiteSpace: "nowrap" }}
                  >
                    {slide_name}
                  </Anchor>
                ),
                message.replace(/^added(, |$)/, ""),
              ]),
            }}
          />
          <Pages
            size="sm"
            items={files.count}
            aPage={PAGE_SIZE}
            value={page}
            onChange={(page) => setShown({ outcome, page, isOpen: true })}
          />
        </>
      )}
    </JobCard>
  );
}

const anyRunning = (batches?: Schema<"Import">[]) => batches?.some(({ job }) => isUnfinished(job)) ?? false;

/** The latest imports, each with what became of its files. */
export function Imports() {
  const study = useStudy();
  const imports = useQuery({
    queryKey: ["jobs", study.id, "imports"],
    async queryFn({ queryKey }) {
      const batches = await answer(api.GET("/api/studies/{study_id}/imports", inStudy(study)));
      if (anyRunning(queryClient.getQueryData(queryKey)) && !anyRunning(batches)) void refresh("uploads", "studies");
      return batches;
    },
    refetchInterval: (query) => anyRunning(query.state.data) && 700,
  });
  return imports.data?.map((batch, index) => <Report key={batch.id} batch={batch} isLatest={index === 0} />);
}
