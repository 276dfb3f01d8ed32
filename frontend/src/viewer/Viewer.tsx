import { Button, Group, Paper } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import "ol/ol.css";
import { useMemo, useState } from "react";
import { useLocation, useNavigate, useParams, useSearchParams } from "react-router";
import { useWorkbench } from "../annotations/workbench";
import type { Schema } from "../api/client";
import { Loaded } from "../shared/Loaded";
import { EditSlides } from "../slides/EditSlides";
import { StudyPage } from "../studies/InStudy";
import { useStudy } from "../studies/studies";
import { Beside } from "./Beside";
import { BesideChooser } from "./BesideChooser";
import { Brightness } from "./map/Brightness";
import { Magnification } from "./map/Magnification";
import { Rotation } from "./map/Rotation";
import { Ruler } from "./map/Ruler";
import { SlidePane, WithSlideMap, type SlideMap } from "./map/SlidePane";
import { usePlacedSlide } from "./onSlide";
import { Annotating } from "./outlines/Annotating";
import type { Tool } from "./outlines/tools";
import { ResultsPanel } from "./results/ResultsPanel";
import { SlideProblem } from "./SlideProblem";
import "./viewer.css";
import { ViewerHeader } from "./ViewerHeader";

function Workspace({ placed, shown }: { placed: Schema<"PlacedSlide">; shown: SlideMap }) {
  const [{ slide }, { map }] = [placed, shown];
  const [tool, setTool] = useState<Tool>("select");
  const study_id = useStudy().id;
  const place = useMemo(() => ({ study_id, slide_id: slide.id }), [study_id, slide.id]);
  const workbench = useWorkbench(place);
  const clipboard = useClipboard();
  const navigate = useNavigate();
  const { state } = useLocation();
  const besideId = Number(useSearchParams()[0].get("beside"));
  function showBeside(id?: number) {
    const views = new URLSearchParams(location.hash.slice(1));
    views.delete("second");
    void navigate({ search: id ? `beside=${id}` : "", hash: `${views}` }, { replace: true, state });
  }
  return (
    <>
      <main>
        <SlidePane {...shown} label="Slide" addressName="view" isPointing={tool !== "select" && tool !== "edit"}>
          <Magnification map={map} mpp={slide.mpp} />
          <Paper shadow="sm" px={6} py={4}>
            <Group gap={2}>
              {!slide.mpp && slide.may_change && (
                <EditSlides slides={[slide]} title="Set the scale" button={{ size: "compact-xs" }} />
              )}
              <Rotation map={map} />
              <Ruler
                map={map}
                mpp={slide.mpp}
                isActive={tool === "ruler"}
                onToggle={() => setTool(tool === "ruler" ? "select" : "ruler")}
              />
              <Brightness map={map} />
              <BesideChooser placed={placed} onChoose={showBeside} />
              <Button size="compact-xs" variant="subtle" onClick={() => clipboard.copy(location.href)}>
                {clipboard.copied ? "Copied" : "Copy link"}
              </Button>
            </Group>
          </Paper>
        </SlidePane>
        {besideId > 0 && (
          <Beside key={besideId} slideId={besideId} leader={map} leadersMpp={slide.mpp} onClose={() => showBeside()} />
        )}
      </main>
      <Loaded query={workbench} frame={(waiting) => <aside>{waiting}</aside>}>
        {(found) => (
          <Annotating map={map} slide={slide} place={place} workbench={found} tool={tool} setTool={setTool}>
            <ResultsPanel map={map} slide={slide} isAnnotating={tool !== "select" && tool !== "ruler"} />
          </Annotating>
        )}
      </Loaded>
    </>
  );
}

export default function Viewer() {
  const query = usePlacedSlide(Number(useParams().slideId));
  return (
    <Loaded query={query} frame={(waiting) => (query.error ? <StudyPage title="Slide">{waiting}</StudyPage> : waiting)}>
      {(placed) => (
        <div className="viewer" key={placed.slide.id}>
          <ViewerHeader placed={placed} />
          {placed.slide.problem ? (
            <SlideProblem slide={placed.slide} problem={placed.slide.problem} />
          ) : (
            <WithSlideMap slide={placed.slide}>{(shown) => <Workspace placed={placed} shown={shown} />}</WithSlideMap>
          )}
        </div>
      )}
    </Loaded>
  );
}
