<?xml version="1.0" encoding="UTF-8"?>
{%- let counts = self.counts() %}
{%- let name = self.name() %}
{%- let class = self.class() %}
<testsuites>
  <testsuite name="{{ name }}" tests="{{ cases.len() }}" failures="{{ counts[0] }}" errors="{{ counts[1] }}" skipped="{{ counts[2] }}" time="{{ "{:.3}"|format(seconds) }}">
  {%- for (case, grade) in cases %}
    <testcase name="{{ case.name }}" classname="{{ class }}" file="{{ name }}" line="{{ case.line }}">
    {%- match grade %}
    {%- when Grade::Passed %}
    {%- when Grade::Failed(count) %}
      <failure type="violation" message="{{ show::counted(**count, "violation") }}">{{ case.text }}
{% for violation in case.violations %}
{{ violation }}
{%- endfor %}
{%- let rest = *count - case.violations.len() as i64 %}
{%- if rest > 0 %}
and {{ show::count(rest) }} more
{%- endif -%}
      </failure>
    {%- when Grade::Error(message) %}
      <error type="incomplete" message="{{ message }}"/>
    {%- when Grade::Skipped(message) %}
      <skipped message="{{ message }}"/>
    {%- endmatch %}
    </testcase>
  {%- endfor %}
  {%- if !errors.is_empty() %}
    <system-err>{{ errors|join("\n") }}</system-err>
  {%- endif %}
  </testsuite>
</testsuites>

