import { Button, Group, NativeSelect, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useSearchParams } from "react-router";

import { ExportOutlines } from "../annotations/ExportOutlines";
import { ImportOutlines } from "../annotations/ImportOutlines";
import { STAGES } from "../annotations/states";
import { answer, api, type Schema } from "../api/client";
import { centerOptions } from "../people/centers";
import { Empty } from "../shared/Empty";
import { count } from "../shared/format";
import { Loaded } from "../shared/Loaded";
import { Pages } from "../shared/Pages";
import { StudyPage } from "../studies/InStudy";
import { useStudy } from "../studies/studies";
import { ScreenButton } from "../worklist/Screen";
import { MOST_SELECTED, SelectionBar } from "./SelectionBar";
import { SlideCard } from "./SlideCard";

const PAGE_SIZE = 60;
const VIEWS = [
  { value: "all", label: "All slides", empty: "No slides match" },
  { value: "queue", label: "My queue", empty: "Nothing waits for you" },
  ...(Object.keys(STAGES) as Schema<"Stage">[])
    .toReversed()
    .map((value) => ({ value, label: STAGES[value].label, empty: "No slides are at this stage" })),
  { value: "positive", label: "Called positive", empty: "No slides are called positive" },
  { value: "negative", label: "Called negative", empty: "No slides are called negative" },
  { value: "unassessable", label: "Could not assess", empty: "No slides that could not be assessed" },
  { value: "no_patient", label: "No patient", empty: "Every slide has a patient" },
  { value: "no_scale", label: "Scale unknown", empty: "Every slide has a scale" },
  { value: "bin", label: "Bin", empty: "The bin is empty" },
] as const;

const ORDERS = [
  { value: "name", label: "By center and case" },
  { value: "review", label: "By review state" },
  { value: "score", label: "Highest score first" },
  { value: "newest", label: "Newest first" },
] as const;

export function Slides() {
  const study = useStudy();
  const [address, setAddress] = useSearchParams();
  // Not in the address: it may be a patient number, which browser history would keep.
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed.trim(), 200);
  const view = VIEWS.find(({ value }) => value === address.get("view")) ?? VIEWS[0];
  const query = {
    search,
    view: view.value,
    center: Number(address.get("center")) || undefined,
    case: Number(address.get("case")) || undefined,
    order: ORDERS.find(({ value }) => value === address.get("order"))?.value ?? "name",
    page: Number(address.get("page")) || 1,
    page_size: PAGE_SIZE,
  } as const;
  const list = (asked: Omit<typeof query, "page_size"> & { page_size: number }) =>
    answer(api.GET("/api/studies/{study_id}/slides", { params: { path: { study_id: study.id }, query: asked } }));
  const slides = useQuery({
    queryKey: ["slides", study.id, query],
    queryFn: () => list(query),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) =>
      state.data?.results.some(({ slide }) => slide.problem?.kind === "preparing") && 2000,
  });
  const shown = slides.data?.results.map(({ slide }) => slide) ?? [];
  const [picked, setPicked] = useState<Schema<"Slide">[]>([]);
  const selected = picked.map((slide) => shown.find(({ id }) => id === slide.id) ?? slide);
  const selectAll = useMutation({
    mutationFn: () => list({ ...query, page: 1, page_size: MOST_SELECTED }),
    onSuccess: ({ results }) => setPicked(results.map(({ slide }) => slide)),
  });

  function toggle(slide: Schema<"Slide">, isRange: boolean) {
    if (selected.includes(slide)) return setPicked(selected.filter((other) => other !== slide));
    const [here, last] = [shown.indexOf(slide), shown.findIndex((other) => other === selected.at(-1))];
    const range = isRange && last >= 0 ? shown.slice(Math.min(here, last), Math.max(here, last)) : [];
    setPicked([...new Set([...selected, ...range, slide])]);
  }

  function choose(name: string, value: string) {
    const next = new URLSearchParams(address);
    if (name !== "page") setPicked([]);
    next.delete("page");
    if (value) next.set(name, value);
    else next.delete(name);
    setAddress(next, { replace: true });
  }
  const select = (
    name: "view" | "center" | "order",
    label: string,
    data: readonly { value: string; label: string }[],
  ) => (
    <NativeSelect
      aria-label={label}
      data={data.map(({ value, label }) => ({ value, label }))}
      value={query[name] ?? ""}
      onChange={(event) => choose(name, event.target.value)}
    />
  );
  const filters = (
    <>
      <ImportOutlines title="Import outlines" button={{ variant: "subtle", px: 6 }} />
      {study.role === "admin" && <ExportOutlines title="Export outlines" button={{ variant: "subtle", px: 6 }} />}
      {query.case && (
        <Button variant="light" onClick={() => choose("case", "")}>
          {shown[0]?.case ?? "One case"} ✕
        </Button>
      )}
      <TextInput
        type="search"
        aria-label="Search"
        placeholder="Case, patient, stain…"
        value={typed}
        onChange={(event) => {
          setTyped(event.target.value);
          if (query.page > 1) choose("page", "");
        }}
      />
      {select("view", "Show", VIEWS)}
      {select("center", "Center", centerOptions(study.centers, "All centers"))}
      {select("order", "Order", ORDERS)}
    </>
  );

  if (study.centers.length === 0 && !slides.data?.count)
    return (
      <StudyPage title="Slides">
        <Empty title="This study has no slides yet">
          <Button component={Link} to="../add-slides">
            Add slides
          </Button>
        </Empty>
      </StudyPage>
    );
  return (
    <StudyPage title={view.value === "queue" ? "My queue" : "Slides"} actions={filters}>
      <Loaded query={slides}>
        {({ count: total, results }) =>
          total === 0 ? (
            <Empty title={search ? VIEWS[0].empty : view.empty}>
              <Button
                variant="default"
                onClick={() => {
                  setTyped("");
                  setAddress({});
                }}
              >
                Show all slides
              </Button>
            </Empty>
          ) : (
            <>
              <SimpleGrid cols={{ base: 2, sm: 4, lg: 6 }} spacing="sm">
                {results.map((row) => (
                  <SlideCard
                    key={row.slide.id}
                    row={row}
                    listQuery={`${address}`}
                    isInBin={view.value === "bin"}
                    isSelected={selected.includes(row.slide)}
                    onToggle={(isRange) => toggle(row.slide, isRange)}
                  />
                ))}
              </SimpleGrid>
              <Group justify="space-between">
                <Text size="sm">{count(total, "slide")}</Text>
                {study.role === "admin" && view.value !== "bin" && (
                  <ScreenButton variant="subtle" mr="auto" which={query}>
                    Screen {total > 1 ? "all of them" : "it"}
                  </ScreenButton>
                )}
                <Pages
                  items={total}
                  aPage={PAGE_SIZE}
                  value={query.page}
                  onChange={(page) => choose("page", `${page}`)}
                />
              </Group>
            </>
          )
        }
      </Loaded>
      {selected.length > 0 && (
        <SelectionBar
          slides={selected}
          isBin={view.value === "bin"}
          total={slides.data?.count ?? 0}
          onSelectAll={() => selectAll.mutate()}
          onClear={() => setPicked([])}
        />
      )}
    </StudyPage>
  );
}
