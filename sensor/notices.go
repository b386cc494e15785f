package sensor

import (
	"slices"

	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/notice"
)

// wordForGo makes an error, if there is one, name the fields of a Format.
func wordForGo(err *error) { *err = advice.Fields.Word(*err) }

// add takes the notices that the set does not have yet, and makes them name the fields of a Format.
func (s *Set) add(notices ...notice.Notice) {
	for _, n := range notices {
		if n.Cause != nil {
			n.Text = advice.Fields.Word(n.Cause).Error()
		}
		if !slices.ContainsFunc(s.Notices, func(had notice.Notice) bool { return had.Text == n.Text }) {
			s.Notices = append(s.Notices, n)
		}
	}
}

// addAbout is add for the notices on a part of the input, such as one file.
func (s *Set) addAbout(part string, notices ...notice.Notice) {
	for _, n := range notices {
		n.Cause = advice.Errorf("%s: %w", part, n.Cause)
		s.add(n)
	}
}

// warnf and notef take a format for [advice.Errorf].
func (s *Set) warnf(kind notice.Kind, format string, args ...any) {
	s.add(notice.Notice{Level: notice.Warning, Kind: kind, Cause: advice.Errorf(format, args...)})
}

func (s *Set) notef(kind notice.Kind, format string, args ...any) {
	s.add(notice.Notice{Level: notice.Note, Kind: kind, Cause: advice.Errorf(format, args...)})
}
