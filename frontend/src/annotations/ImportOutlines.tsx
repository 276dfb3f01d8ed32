import {
  Button,
  Checkbox,
  FileButton,
  Group,
  Modal,
  NativeSelect,
  Stack,
  Table,
  Text,
  type ButtonProps,
} from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api, withFile } from "../api/client";
import { refresh } from "../api/queryClient";
import { count } from "../shared/format";
import { Pages } from "../shared/Pages";
import { inStudy, useStudy } from "../studies/studies";
import { FileCard, type Chosen } from "./FileCard";

const LEAVE_OUT = " leave out"; // no label starts with a space
const LARGEST_BYTES = 100 * 2 ** 20;
const A_PAGE = 3;

function asForm(file: File, fields: Record<string, string | number | undefined>) {
  if (file.size > LARGEST_BYTES) throw new Error("An outline file may be at most 100 MB.");
  return withFile(file, fields);
}

function Steps({ slideId, onDone }: { slideId?: number; onDone: () => void }) {
  const study = useStudy();
  const { labels } = study.protocol;
  const [files, setFiles] = useState<Chosen[]>([]);
  const [mapping, setMapping] = useState(new Map<string, string>());
  const [acceptsLosses, setAcceptsLosses] = useState(false);
  const [page, setPage] = useState(1);
  const eachFile = useMutation({
    async mutationFn([some, step]: [Chosen[], (chosen: Chosen) => Promise<Partial<Chosen>>]) {
      for (const chosen of some) {
        const change = await step(chosen).catch((error: Error) => ({ error: error.message }));
        setFiles((all) =>
          all.map((other) => (other.file === chosen.file ? { ...other, error: undefined, ...change } : other)),
        );
      }
    },
  });
  const found = new Map<string, { total: number; target?: string }>();
  for (const { name, count, known_as } of files.flatMap(({ preview }) => preview?.labels ?? []))
    found.set(name, {
      total: count + (found.get(name)?.total ?? 0),
      target: mapping.get(name) ?? known_as ?? undefined,
    });
  const ready = files.filter(({ preview, added }) => preview && !added);
  const unusable = ready.reduce((sum, { preview }) => sum + (preview?.unusable ?? 0), 0);
  const refused = files.filter(({ error }) => error).length;

  function choose(picked: File[]) {
    const chosen = picked.map((file) => ({ file }));
    setFiles(chosen);
    setPage(1);
    eachFile.mutate([
      chosen,
      async ({ file }) => ({
        preview: await answer(
          api.POST("/api/studies/{study_id}/outline-files/preview", {
            ...inStudy(study),
            ...asForm(file, { slide: slideId }),
          }),
        ),
      }),
    ]);
  }
  function add() {
    const targets = JSON.stringify(
      Object.fromEntries([...found].map(([name, { target }]) => [name, target === LEAVE_OUT ? null : target])),
    );
    const fields = { labels: targets, leave_out_unusable: `${acceptsLosses}` };
    eachFile.mutate(
      [
        ready,
        async ({ file, preview }) => ({
          added: await answer(
            api.POST("/api/studies/{study_id}/outline-files", {
              ...inStudy(study),
              ...asForm(file, { ...fields, slide: preview?.slide.id }),
            }),
          ),
        }),
      ],
      { onSettled: () => refresh("annotations", "slides") },
    );
  }
  const options = [
    { value: "", label: "Choose…", disabled: true },
    ...labels.map(({ name }) => ({ value: name, label: name })),
    { value: LEAVE_OUT, label: "Leave these out" },
  ];
  const urgency = ({ error, preview }: Chosen) => (error ? 2 : Number(!!preview?.unusable));
  return (
    <Stack>
      <Group wrap="nowrap">
        <FileButton multiple onChange={choose} disabled={eachFile.isPending}>
          {(props) => (
            <Button variant="default" flex="none" {...props}>
              Choose files
            </Button>
          )}
        </FileButton>
        <Text size="sm">
          From QuPath, ASAP, ImageScope, HALO, NDP.view or HistomicsUI.
          {!slideId && " Each is matched to the slide that has its name."} The outlines become your drafts, to submit
          for review.
        </Text>
      </Group>
      {files
        .toSorted((a, b) => urgency(b) - urgency(a))
        .slice((page - 1) * A_PAGE, page * A_PAGE)
        .map((chosen, at) => (
          <FileCard
            key={at}
            {...chosen}
            colourOf={(name) => labels.find((label) => label.name === found.get(name)?.target)?.colour ?? "#111"}
          />
        ))}
      <Pages size="sm" items={files.length} aPage={A_PAGE} value={page} onChange={setPage} />
      {ready.length > 0 && found.size > 0 && (
        <Table
          verticalSpacing={3}
          data={{
            head: ["Label in the file", "Outlines", "Label in this study"],
            body: [...found].map(([name, { total, target }]) => [
              name,
              total,
              <NativeSelect
                size="xs"
                aria-label={`Label for ${name}`}
                data={options}
                value={target ?? ""}
                error={!target}
                onChange={(event) => setMapping(new Map(mapping).set(name, event.target.value))}
              />,
            ]),
          }}
        />
      )}
      {unusable > 0 && (
        <Checkbox
          label={`Go on without the ${count(unusable, "shape")} that cannot be taken`}
          checked={acceptsLosses}
          onChange={() => setAcceptsLosses(!acceptsLosses)}
        />
      )}
      {refused > 0 && files.length > 1 && (
        <Text size="sm" c="red.9">
          {refused} of {files.length} files cannot be imported. They are listed first.
        </Text>
      )}
      {ready.length > 0 || eachFile.isPending ? (
        <Button
          loading={eachFile.isPending}
          disabled={[...found.values()].some(({ target }) => !target) || (unusable > 0 && !acceptsLosses)}
          onClick={add}
        >
          Import {count(ready.length, "file")}
        </Button>
      ) : (
        files.length > 0 && <Button onClick={onDone}>Done</Button>
      )}
    </Stack>
  );
}

/** Onto one slide, or onto the slides whose names the files have. */
export function ImportOutlines({ slideId, title, button }: { slideId?: number; title: string; button: ButtonProps }) {
  const [isOpen, { open, close }] = useDisclosure();
  return (
    <>
      <Button {...button} onClick={open}>
        {title}
      </Button>
      <Modal opened={isOpen} onClose={close} title="Import outlines" size={820}>
        <Steps slideId={slideId} onDone={close} />
      </Modal>
    </>
  );
}
