import { EditorView, basicSetup } from "codemirror";
import { python } from "@codemirror/lang-python";

const long = Array.from({ length: 400 }, (_, n) => `old_${n} = ${n}`).join("\n");
const view = new EditorView({
  doc: location.search ? long : "print('old')\n",
  parent: document.getElementById("root"),
  extensions: [
    basicSetup,
    python(),
    EditorView.theme({ "&": { height: "300px" } }),
    EditorView.contentAttributes.of({ "aria-label": "Program" }),
  ],
});
Object.defineProperty(REC, "text", { enumerable: true, get: () => view.state.doc.toString() });
