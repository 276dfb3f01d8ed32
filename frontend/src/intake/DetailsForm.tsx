import {
  Alert,
  Button,
  Checkbox,
  FileButton,
  Group,
  NativeSelect,
  ScrollArea,
  SimpleGrid,
  Stack,
  Table,
  Text,
  TextInput,
} from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useSearchParams } from "react-router";
import { answer, api, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";
import { centerOptions, useCenters } from "../people/centers";
import { usePerson } from "../session/session";
import { inStudy, useStudy } from "../studies/studies";
import { allSent, forget } from "./transfers";
import { useUploads } from "./Uploads";

const BLANK = { patient: "", stain: "", diagnosis: "", mpp: "", pattern: "" };
const NO_CLAIMS = { approved: false, exhaustive: false };

function usePreview(key: unknown[], body: Schema<"ImportSourceRequest">, enabled: boolean) {
  const study = useStudy();
  return useQuery({
    queryKey: [...key, study.id, body],
    queryFn: () => answer(api.POST("/api/studies/{study_id}/imports/preview", { ...inStudy(study), body })),
    placeholderData: keepPreviousData,
    enabled,
  });
}

function Preview({ rows, is_partial }: Schema<"Preview">) {
  const muted = (text: string, color = "gray.7") => (
    <Text size="sm" c={color}>
      {text}
    </Text>
  );
  if (rows.length === 0) return muted("No file here is named like a slide.");
  return (
    <ScrollArea.Autosize mah={260} type="auto">
      <Table
        aria-label="Preview"
        verticalSpacing={2}
        stickyHeader
        data={{
          head: ["File", "Patient", "Stain", "Diagnosis"],
          body: rows.map(({ file, patient, stain, diagnosis, problem }) =>
            problem
              ? [file, muted(problem, "red.9"), "", ""]
              : [file, patient || muted("None"), stain || muted("H&E"), diagnosis],
          ),
          caption: is_partial ? "These are the first of more." : undefined,
        }}
      />
    </ScrollArea.Autosize>
  );
}

/** What the slides of `folder` are, or with no folder the uploaded ones, and the button that imports them. */
export function DetailsForm({ folder, isReady }: { folder: string; isReady: boolean }) {
  const study = useStudy();
  const person = usePerson();
  const { isSending, add } = useUploads();
  const { data: centers, error } = useCenters(person.is_site_admin === true);
  const asked = useSearchParams()[0].get("center");
  const [center, setCenter] = useState((person.is_site_admin && asked) || `${person.center ?? ""}`);
  const [typed, setTyped] = useState(BLANK);
  const [settled] = useDebouncedValue(typed, 300);
  const [chosen, setChosen] = useState<string>();
  const [claims, setClaims] = useState(NO_CLAIMS);
  const found = usePreview(["uploads"], { folder }, isReady);
  const manifests = found.data?.manifests ?? [];
  const manifest = [...manifests, ""].find((name) => name === chosen) ?? (manifests.length === 1 ? manifests[0] : "");
  const preview = usePreview(["preview", found.dataUpdatedAt], { ...settled, folder, manifest }, isReady);
  const showsPreview = isReady && !(isSending && manifest); // whose files would seem to be missing
  const hasOutlines = isReady && preview.data?.has_outlines;
  const start = useMutation({
    async mutationFn() {
      await allSent(study.id);
      // A manifest that was dropped with the slides may have arrived only now.
      const arrived = await answer(
        api.POST("/api/studies/{study_id}/imports/preview", { ...inStudy(study), body: { folder } }),
      );
      const only = chosen === undefined && arrived.manifests.length === 1 ? arrived.manifests[0] : "";
      const body = {
        ...typed,
        ...(hasOutlines && claims),
        folder,
        manifest: manifest || only,
        center: (!folder && Number(center)) || undefined,
      };
      await api.POST("/api/studies/{study_id}/imports", { ...inStudy(study), body });
      forget(study.id);
      setTyped({ ...BLANK, pattern: typed.pattern }); // or the next slides would go to this patient
      setClaims(NO_CLAIMS);
      await refresh("jobs", "uploads");
    },
  });
  const input = (name: keyof typeof BLANK, label: string, placeholder: string) => (
    <TextInput
      label={label}
      placeholder={placeholder}
      autoComplete="off"
      value={typed[name]}
      onChange={(event) => setTyped({ ...typed, [name]: event.target.value })}
    />
  );
  const claim = (name: keyof typeof NO_CLAIMS, label: string) => (
    <Checkbox label={label} checked={claims[name]} onChange={() => setClaims({ ...claims, [name]: !claims[name] })} />
  );
  return (
    <Stack gap="sm">
      <fieldset disabled={start.isPending} style={{ display: "contents" }}>
        {person.is_site_admin && !folder && (
          <NativeSelect
            label="Center that owns the slides"
            error={error?.message}
            description={centers?.length === 0 && <Link to="/people">Add your hospital first</Link>}
            data={centerOptions(centers ?? [], "Choose a center")}
            value={center}
            onChange={(event) => setCenter(event.target.value)}
          />
        )}
        <SimpleGrid cols={4} spacing="xs">
          {input("patient", "Patient number", "For all of them")}
          {input("stain", "Stain", "H&E")}
          {input("diagnosis", "Diagnosis", "Optional")}
          {input("mpp", "µm/px", "From the file")}
        </SimpleGrid>
        <SimpleGrid cols={2} spacing="xs">
          {input("pattern", "Or a file-name pattern", "{patient}_{stain}_*")}
          <Group gap={6} align="end" wrap="nowrap">
            <NativeSelect
              flex={1}
              label="Or a manifest"
              data={[{ value: "", label: "None" }, ...manifests.map((name) => ({ value: name, label: name }))]}
              value={manifest}
              onChange={(event) => setChosen(event.target.value)}
            />
            <FileButton
              accept=".csv,.tsv,.xlsx"
              onChange={(file) => {
                if (!file) return;
                add([file]);
                setChosen(file.name);
              }}
            >
              {(props) => (
                <Button variant="default" {...props}>
                  Upload one
                </Button>
              )}
            </FileButton>
          </Group>
        </SimpleGrid>
        {hasOutlines && claim("exhaustive", "Each of its outline files marks every lesion of its slide")}
        {hasOutlines &&
          study.role === "admin" &&
          claim("approved", "Its outlines are already agreed, and need no review here")}
      </fieldset>
      {showsPreview && preview.error && <Alert color="red">{preview.error.message}</Alert>}
      {showsPreview && preview.data && <Preview {...preview.data} />}
      <Group justify="space-between" wrap="nowrap">
        <Text size="xs" c="gray.7">
          Patient numbers and file names are shown only to the owning center. A slide with no patient neither trains nor
          tests a model.
        </Text>
        <Button flex="none" disabled={!isReady || start.isPending} onClick={() => start.mutate()}>
          {start.isPending && isSending ? "Will add them when they have arrived" : "Add the slides"}
        </Button>
      </Group>
    </Stack>
  );
}
