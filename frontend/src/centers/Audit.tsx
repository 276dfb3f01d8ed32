import { Button, Table, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../api/client";
import { Loaded } from "../shared/Loaded";
import { Section } from "../shared/Section";

const A_PAGE = 50;

/** Of one center, or of all. */
export function Audit({ centerId }: { centerId?: number }) {
  const [typed, setTyped] = useState({ search: "", since: "", until: "" });
  const [asked] = useDebouncedValue(typed, 250);
  const filter = Object.fromEntries(
    Object.entries({ ...asked, center: `${centerId ?? ""}` }).filter(([, value]) => value),
  );
  const events = useInfiniteQuery({
    queryKey: ["audit", filter],
    queryFn: ({ pageParam }) => answer(api.GET("/api/audit", { params: { query: { ...filter, before: pageParam } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page[A_PAGE - 1]?.id,
    placeholderData: keepPreviousData,
  });
  const field = (name: keyof typeof typed, type: string, label: string) => (
    <TextInput
      size="xs"
      type={type}
      aria-label={label}
      title={label}
      placeholder="Action, person or slide"
      value={typed[name]}
      onChange={({ target }) => setTyped({ ...typed, [name]: target.value })}
    />
  );
  const actions = (
    <>
      {field("search", "search", "Search the trail")}
      {field("since", "date", "From (UTC)")}
      <Text size="sm">to</Text>
      {field("until", "date", "To (UTC)")}
      <Button size="xs" variant="default" component="a" href={`/api/audit.csv?${new URLSearchParams(filter)}`}>
        CSV
      </Button>
    </>
  );
  return (
    <Section title="Audit trail" actions={actions}>
      <Loaded query={events}>
        {({ pages }) =>
          pages[0]?.length ? (
            <Table
              verticalSpacing={3}
              data={{
                head: ["When", "Who", "What", "About", "Details"],
                body: pages.flat().map(({ at, actor, action, slide, study, person, details }) => [
                  <Text size="sm" textWrap="nowrap">
                    {new Date(at).toLocaleString()}
                  </Text>,
                  actor || "–",
                  action,
                  [slide, person, study].filter(Boolean).join(" · "),
                  <Text size="xs" c="gray.7" maw={420} truncate title={details}>
                    {details}
                  </Text>,
                ]),
              }}
            />
          ) : (
            <Text size="sm">Nothing matches.</Text>
          )
        }
      </Loaded>
      {events.hasNextPage && (
        <Button variant="subtle" loading={events.isFetchingNextPage} onClick={() => void events.fetchNextPage()}>
          Show earlier ones
        </Button>
      )}
    </Section>
  );
}
