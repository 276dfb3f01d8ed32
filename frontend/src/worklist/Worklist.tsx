import { Button, Group, Menu, NativeSelect, SegmentedControl } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { answer, api, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";
import { CurrentJobs } from "../jobs/CurrentJobs";
import { centerOptions } from "../people/centers";
import { Empty } from "../shared/Empty";
import { Loaded } from "../shared/Loaded";
import { Pages } from "../shared/Pages";
import { StudyPage } from "../studies/InStudy";
import { useStudy } from "../studies/studies";
import { Row } from "./Row";
import { ScreenArrivals, ScreenButton } from "./Screen";
import { Triage } from "./Triage";

const PAGE_SIZE = 20;
const LISTS = [
  { value: "open", label: "To sign off", empty: "No screened slide waits for a sign-off" },
  { value: "unassessable", label: "Could not assess", empty: "No slide that could not be assessed waits" },
  { value: "signed_off", label: "Signed off", empty: "No slide is signed off yet" },
  { value: "unscreened", label: "Not screened", empty: "Every slide is screened" },
] as const;
const RANKINGS = [
  { value: "finding", label: "By strongest finding" },
  { value: "ratio", label: "By risk score" },
] as const;

export function Worklist() {
  const study = useStudy();
  const [address, setAddress] = useSearchParams();
  const [reviewed, setReviewed] = useState<{ row: Schema<"WorklistRow">; first: number }>();
  const list = LISTS.find(({ value }) => value === address.get("list")) ?? LISTS[0];
  const filter = { center: Number(address.get("center")) || undefined, case: Number(address.get("case")) || undefined };
  const query = {
    ...filter,
    list: list.value,
    ranking: RANKINGS.find(({ value }) => value === address.get("ranking"))?.value ?? "finding",
    by_case: address.get("by") === "case",
    page: Number(address.get("page")) || 1,
    page_size: PAGE_SIZE,
  } as const;
  const path = { study_id: study.id };
  const fresh = { placeholderData: keepPreviousData, refetchInterval: 10_000 };
  const rows = useQuery({
    queryKey: ["worklist", study.id, query],
    queryFn: () => answer(api.GET("/api/studies/{study_id}/worklist", { params: { path, query } })),
    ...fresh,
  });
  const counts = useQuery({
    queryKey: ["worklist", study.id, "counts", filter],
    queryFn: () => answer(api.GET("/api/studies/{study_id}/worklist/counts", { params: { path, query: filter } })),
    ...fresh,
  }).data;

  function choose(name: string, value: string) {
    const kept = [...address].filter(([key]) => key !== "page" && key !== name);
    setAddress(value ? [...kept, [name, value]] : kept, { replace: true });
  }
  function close() {
    setReviewed(undefined);
    void refresh("worklist");
  }
  async function goOn() {
    const place = rows.data?.results.findIndex(({ slide }) => slide.id === reviewed?.row.slide.id) ?? 0;
    const [{ data }] = await Promise.all([rows.refetch(), refresh("results")]);
    const row = data?.results[Math.max(0, place)];
    if (row?.findings.length) setReviewed({ row, first: 0 });
    else close();
  }

  const exported = new URLSearchParams([...address].filter(([key]) => key === "center" || key === "case"));
  const isAdmin = study.role === "admin";
  const actions = (
    <>
      {isAdmin && <ScreenArrivals />}
      <Menu>
        <Menu.Target>
          <Button variant="default">Export ▾</Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item component="a" href={`/api/studies/${study.id}/worklist/results.csv?${exported}`}>
            Table of every slide (CSV)
          </Menu.Item>
          <Menu.Item component="a" href={`/api/studies/${study.id}/worklist/results.zip?${exported}`}>
            With findings (GeoJSON) and heatmaps (TIFF)
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {isAdmin && <ScreenButton which={filter}>Screen with the active models</ScreenButton>}
    </>
  );
  return (
    <StudyPage title="Worklist" actions={actions}>
      {isAdmin && <CurrentJobs kinds={["screen"]} />}
      <Group gap="xs">
        <SegmentedControl
          aria-label="List"
          mr="auto"
          value={list.value}
          onChange={(value) => choose("list", value)}
          data={LISTS.map(({ value, label }) => ({
            value,
            label: counts ? `${label} (${counts[value].toLocaleString("en")})` : label,
          }))}
        />
        {filter.case && (
          <Button variant="light" onClick={() => choose("case", "")}>
            {rows.data?.results[0]?.slide.case ?? "One case"} ✕
          </Button>
        )}
        <SegmentedControl
          aria-label="Rank"
          value={query.by_case ? "case" : ""}
          onChange={(value) => choose("by", value)}
          data={[
            { value: "", label: "Slides" },
            { value: "case", label: "Cases" },
          ]}
        />
        <NativeSelect
          aria-label="Center"
          value={filter.center ?? ""}
          onChange={({ target }) => choose("center", target.value)}
          data={centerOptions(study.centers, "All centers")}
        />
        <NativeSelect
          aria-label="Order"
          value={query.ranking}
          onChange={({ target }) => choose("ranking", target.value)}
          data={[...RANKINGS]}
        />
      </Group>
      <Loaded query={rows}>
        {({ count, results }) => (
          <>
            {count === 0 && (
              <Empty title={list.empty}>
                {list.value === "open" &&
                  "Slides appear here, most suspect first, once an admin has promoted a model and screened them."}
              </Empty>
            )}
            {results.map((row) => (
              <Row
                key={row.slide.id}
                row={row}
                isCase={query.by_case}
                onReview={(first) => setReviewed({ row, first })}
              />
            ))}
            <Pages items={count} aPage={PAGE_SIZE} value={query.page} onChange={(page) => choose("page", `${page}`)} />
          </>
        )}
      </Loaded>
      {reviewed?.row.result && (
        <Triage
          slide={reviewed.row.slide}
          result={reviewed.row.result}
          first={reviewed.first}
          onClose={close}
          onSignedOff={goOn}
        />
      )}
    </StudyPage>
  );
}
