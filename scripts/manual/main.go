// Manual writes the manual pages into TREE/share/man: section 3 from the API table, and section 1
// from what the commands in TREE/bin say of themselves. Run it in the project's root.
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"mpigo/internal/tool"
)

// A manual is pages by path, such as man3/MPI_Send.3.
type manual map[string]*page

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: manual TREE")
	}
	m, tree := manual{}, os.Args[1]
	if err := cmp.Or(m.addProcedures(), m.addCommands(filepath.Join(tree, "bin")), m.write(filepath.Join(tree, "share/man"))); err != nil {
		log.Fatal("manual: ", err)
	}
}

func pathOf(name string, section int) string {
	return fmt.Sprintf("man%d/%s.%[1]d", section, name)
}

func (m manual) add(name string, section int, summary string) *page {
	p := new(page)
	m[pathOf(name, section)] = p
	fmt.Fprintf(p, ".TH %s %d \"\" \"mpigo %s\" mpigo\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n", name, section, tool.Version, name, escape(summary))
	return p
}

func (m manual) alias(name, of string, section int) {
	p := new(page)
	m[pathOf(name, section)] = p
	fmt.Fprintf(p, ".so %s\n", pathOf(of, section))
}

func (m manual) write(folder string) error {
	for name, p := range m {
		path := filepath.Join(folder, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(p.String()), 0o666)); err != nil {
			return err
		}
	}
	return nil
}

// A page is text for troff's man macros.
type page struct{ strings.Builder }

var escapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "\n.", "\n\\&.")

func escape(text string) string { return escapes.Replace("\n" + text)[1:] }

func (p *page) section(title string) { fmt.Fprintf(p, ".SH %s\n", title) }
func (p *page) text(text string)     { fmt.Fprintf(p, "%s\n", escape(text)) }
func (p *page) item(tag, text string) {
	fmt.Fprintf(p, ".TP\n\\fB%s\\fP\n%s\n", escape(tag), escape(text))
}

func (p *page) verbatim(text string) {
	fmt.Fprintf(p, ".nf\n%s\n.fi\n", escape(strings.TrimRight(text, "\n")))
}

func (p *page) seeAlso(section int, names []string) {
	p.section("SEE ALSO")
	var references []string
	for _, name := range names {
		references = append(references, fmt.Sprintf(".BR %s (%d)", name, section))
	}
	fmt.Fprintln(p, strings.Join(references, ",\n"))
}
