package report

import (
	"bytes"
	"encoding/xml"
	"fmt"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitFailure `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a test case for each finding, and one that passes for each file without any.
func writeJUnit(w *bytes.Buffer, r *Result, style Style) error {
	style.Colour = false
	suite := junitSuite{Name: "crd-ls", Output: r.Summary().text(style)}
	for _, file := range r.Files {
		findings, name := style.listed(file), OneLine(file.Name)
		if len(findings) == 0 {
			suite.Cases = append(suite.Cases, junitCase{Name: name, Class: name, File: name})
		}
		taken := map[string]int{}
		for _, f := range findings {
			test := junitCase{Name: position(name, f.Range) + " " + string(f.Code), Class: name, File: name, Line: f.Range.Start.Line + 1}
			if taken[test.Name]++; taken[test.Name] > 1 { // CI systems show only one test of a name
				test.Name += fmt.Sprintf(" (%d)", taken[test.Name])
			}
			if f.Severity <= style.FailOn {
				test.Failure = &junitFailure{string(f.Code), OneLine(f.Message), style.headline(name, f)}
				suite.Failures++
			} else {
				test.Output = style.headline(name, f)
			}
			suite.Cases = append(suite.Cases, test)
		}
	}
	suite.Tests = len(suite.Cases)
	encoded, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	}
	return err
}
