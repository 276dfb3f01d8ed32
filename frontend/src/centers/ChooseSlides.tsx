import { Button, Checkbox, Group, Modal, Table, Text, TextInput } from "@mantine/core";
import { useDebouncedValue, useDisclosure } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../api/client";
import { count } from "../shared/format";
import { Loaded } from "../shared/Loaded";
import { Pages } from "../shared/Pages";

const PAGE_SIZE = 12;

interface Props {
  path: { center_id: number; study_id: number };
  name: string;
  share: (isShared: boolean, slides: number[]) => void;
}

export function ChooseSlides({ path, name, share }: Props) {
  const [isOpen, { open, close }] = useDisclosure();
  const [typed, setTyped] = useState("");
  const [page, setPage] = useState(1);
  const params = { path, query: { search: useDebouncedValue(typed.trim(), 200)[0], page, page_size: PAGE_SIZE } };
  const slides = useQuery({
    queryKey: ["sharing", params],
    queryFn: () => answer(api.GET("/api/centers/{center_id}/studies/{study_id}/slides", { params })),
    placeholderData: keepPreviousData,
    enabled: isOpen,
  });
  return (
    <>
      <Button size="xs" variant="default" onClick={open}>
        Choose slides
      </Button>
      <Modal opened={isOpen} onClose={close} title={`The slides that ${name} sees`} size="xl">
        <TextInput
          type="search"
          aria-label="Search"
          placeholder="Case, patient, stain…"
          data-autofocus
          value={typed}
          onChange={({ target }) => {
            setTyped(target.value);
            setPage(1);
          }}
        />
        <Loaded query={slides}>
          {({ count: total, results }) => (
            <>
              <Table
                my="xs"
                verticalSpacing={4}
                data={{
                  head: ["Shared", "Patient", "Stain", "State"],
                  body: results.map(({ id, name, patient_number, stain, place }) => [
                    <Checkbox
                      label={name}
                      checked={place === "in_use"}
                      onChange={({ target }) => share(target.checked, [id])}
                    />,
                    patient_number,
                    stain,
                    place === "withdrawn" ? "Withdrawn" : place ? "In the study" : "Never shared",
                  ]),
                }}
              />
              <Group gap="xs">
                <Text size="sm">{count(total, "slide")}</Text>
                {[true, false].map((isShared) => (
                  <Button
                    key={`${isShared}`}
                    size="compact-sm"
                    variant="subtle"
                    disabled={!total}
                    onClick={() =>
                      share(
                        isShared,
                        results.map(({ id }) => id),
                      )
                    }
                  >
                    {isShared ? "Share" : "Withdraw"} this page
                  </Button>
                ))}
                <Pages size="sm" ml="auto" items={total} aPage={PAGE_SIZE} value={page} onChange={setPage} />
              </Group>
            </>
          )}
        </Loaded>
      </Modal>
    </>
  );
}
