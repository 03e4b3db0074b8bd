<doxygenlayout version="1.0">
  <!-- Each page begins with what it is about, and then has the calls before their options and results. -->
  <navindex>
    <tab type="mainpage" title="Overview"/>
    <tab type="modules" title="Subjects" intro="The overview says where to begin with each."/>
    <tab type="classindex" title="All types"/>
    <tab type="namespacemembers" title="All functions and constants" intro="Every name that is not part of a class."/>
  </navindex>
  <group>
    <detaileddescription title="About"/>
    <memberdecl>
      <nestedgroups title="Subjects"/>
      <functions/>
      <concepts/>
      <classes title="Types"/>
      <typedefs title="Aliases"/>
      <enums/>
      <variables title="Constants"/>
      <defines/>
    </memberdecl>
    <memberdef>
      <functions title="Functions in detail"/>
      <typedefs title="Aliases in detail"/>
      <enums title="Enumerations in detail"/>
      <variables title="Constants in detail"/>
      <defines title="Macros in detail"/>
    </memberdef>
  </group>
  <class>
    <includes/>
    <inheritancegraph/>
    <detaileddescription title="About"/>
    <memberdecl>
      <publicattributes title="Fields"/>
      <publicstaticattributes title="Constants"/>
      <publicmethods title="Functions"/>
      <publicstaticmethods title="Static functions"/>
      <nestedclasses title="Nested types"/>
      <publictypes title="Aliases and enumerations"/>
    </memberdecl>
    <memberdef>
      <constructors title="Constructors in detail"/>
      <functions title="Functions in detail"/>
      <variables title="Fields in detail"/>
      <typedefs title="Aliases in detail"/>
      <enums title="Enumerations in detail"/>
    </memberdef>
  </class>
  <concept>
    <includes/>
    <detaileddescription title="About"/>
  </concept>
</doxygenlayout>
