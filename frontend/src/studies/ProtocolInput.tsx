import { FileInput, NativeSelect, Textarea } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../api/client";

const TEMPLATE = `name = "Your lesion"

# "patch-classifier" for lesions wider than 0.13 mm, such as invasive carcinoma;
# "two-step-segmenter" for small ones within epithelium.
detector = "patch-classifier"

[classes]  # the labels that people draw with
lesion = ["Carcinoma"]
other_epithelium = ["Normal epithelium"]
non_epithelium = ["Stroma", "Inflammation"]
excluded = ["Artefact"]  # neither trains nor tests

[labels]  # optional
"Carcinoma".definition = "What to outline, and how closely."
`;

/** A protocol's text, typed or loaded from a file, as the form field "protocol". */
export function ProtocolInput({ initial }: { initial?: string }) {
  const builtIn = useQuery({ queryKey: ["protocols"], queryFn: () => answer(api.GET("/api/protocols")) }).data;
  const [typed, setSource] = useState(initial);
  const source = typed ?? builtIn?.breast ?? "";
  return (
    <>
      {initial === undefined && builtIn && (
        <NativeSelect
          label="Protocol to start from"
          data={[
            ...Object.entries(builtIn).map(([value, text]) => ({
              value,
              label: /name = "(.*)"/.exec(text)?.[1] ?? value,
            })),
            { value: "other", label: "Another organ or lesion" },
          ]}
          onChange={({ target }) => setSource(builtIn[target.value] ?? TEMPLATE)}
        />
      )}
      <FileInput
        label="Or a protocol file"
        placeholder="Choose a .toml file, or edit the text below"
        accept=".toml"
        onChange={(file) => void file?.text().then(setSource)}
      />
      <Textarea
        name="protocol"
        aria-label="Protocol text"
        rows={15}
        spellCheck={false}
        styles={{ input: { fontFamily: "monospace", fontSize: 12 } }}
        value={source}
        onChange={(event) => setSource(event.target.value)}
      />
    </>
  );
}
